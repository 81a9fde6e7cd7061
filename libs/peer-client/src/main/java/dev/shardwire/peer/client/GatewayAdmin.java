package dev.shardwire.peer.client;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.RestCalls;
import dev.shardwire.wire.socket.ServiceClient;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a server that manages peers and groups, with a token that has {@code peer:admin}. It needs no socket, and
 * any thread may call it. A future fails with the gateway's {@link Refusal}.
 *
 * <pre>{@code
 * GatewayAdmin admin = GatewayAdmin.to(URI.create("http://localhost:8083")).start();
 * admin.addMember("/realm/party-7", "Ann").join();
 * admin.ban("Eve", "Speed hack", Duration.ofDays(7)).join();
 * }</pre>
 */
public final class GatewayAdmin extends ServiceClient {
    private static final Endpoint PEERS = new Endpoint("/v1/peers");
    private static final Endpoint BANS = new Endpoint("/v1/bans");
    private static final Endpoint GROUPS = new Endpoint("/v1/groups");
    private static final int PAGE_BANS = 1_000;
    private static final int MAX_BANS = 100_000;

    private final RestCalls rest;

    private record BanPage(List<Ban> bans, @Nullable String next) {}

    /** @param next the {@code after} of the following page, or null at the end. A search may give no peers before that */
    public record PeerPage(List<PeerInfo> peers, @Nullable String next) {}

    private GatewayAdmin(Builder builder) {
        super(builder, Duration.ofSeconds(1));
        rest = new RestCalls(callbacks, builder.gateways(), restTimeout, waitOutRefusals);
    }

    /** @param urls the gateways' base URLs, or that of a load balancer in front of them */
    public static Builder to(List<URI> urls) {
        return new Builder(checked(urls, "http://localhost:8083"));
    }

    public static Builder to(URI... urls) {
        return to(List.of(urls));
    }

    /**
     * One page of up to 10,000 hosted or connected peers, which follow the id {@code after}. Start with the empty one.
     *
     * @param find a part of their ids, in any letter case, or empty for all peers
     */
    public CompletableFuture<PeerPage> peers(String after, String find, int limit) {
        return rest.call(
                PEERS.with("after", after)
                        .with("find", find)
                        .with("limit", limit)
                        .get(),
                page -> page.read(PeerPage.class));
    }

    /** Fails as {@code not-found} if the peer is neither hosted nor connected. */
    public CompletableFuture<PeerInfo> peer(String peer) {
        return rest.call(PEERS.item(peer).get(), body -> body.read(PeerInfo.class));
    }

    /** Closes a peer's socket. It may connect again. False if it was not connected. */
    public CompletableFuture<Boolean> kick(String peer, String reason) {
        return unless("peer-offline", PEERS.item(peer).item("kick").once("POST", Map.of("reason", reason)));
    }

    /** Bans a peer for good, or replaces its ban. */
    public CompletableFuture<Ban> ban(String peer, String reason) {
        return putBan(peer, Map.of("reason", reason));
    }

    /** @param time is rounded up to whole seconds */
    public CompletableFuture<Ban> ban(String peer, String reason, Duration time) {
        return putBan(
                peer,
                Map.of(
                        "reason",
                        reason,
                        "seconds",
                        time.plusSeconds(1).minusNanos(1).toSeconds()));
    }

    public CompletableFuture<Optional<Ban>> getBan(String peer) {
        return rest.handOver(
                sendUnless("not-banned", BANS.item(peer).get()).thenApply(ban -> ban.map(it -> it.read(Ban.class))));
    }

    /** All bans, by id. Past 100,000 it fails as {@code too-large}. */
    public CompletableFuture<List<Ban>> bans() {
        return rest.handOver(readBans(new ArrayList<>(), null));
    }

    /** One page of up to 1,000 bans, which follow the id {@code after}. Start with the empty one. */
    public CompletableFuture<List<Ban>> bans(String after, int limit) {
        return rest.handOver(banPage(after, limit).thenApply(BanPage::bans));
    }

    /** False if it was not banned. */
    public CompletableFuture<Boolean> unban(String peer) {
        return unless("not-banned", BANS.item(peer).delete());
    }

    /** Keeps a group's last 0 to 1,000 messages from now on. The bus must exist. */
    public CompletableFuture<Void> setHistory(String bus, int count) {
        return rest.call(GROUPS.item(bus).repeatable("PUT", Map.of("history", count)));
    }

    public CompletableFuture<Member> addMember(String bus, String peer) {
        return addMember(bus, peer, Role.MEMBER);
    }

    /** Puts a peer in a group, or changes its role. The peer needs no claim, and stays across reconnects. */
    public CompletableFuture<Member> addMember(String bus, String peer, Role role) {
        return rest.call(
                membersOf(bus).item(peer).repeatable("PUT", Map.of("role", role)), body -> body.read(Member.class));
    }

    public CompletableFuture<Void> removeMember(String bus, String peer) {
        return rest.call(membersOf(bus).item(peer).delete());
    }

    /** By id, with those who have joined by their claims. */
    public CompletableFuture<List<Member>> members(String bus) {
        return rest.call(membersOf(bus).get(), Member::listIn);
    }

    /** Gives a peer an inbox. One that has an inbox keeps it, with its throttle and its ignore list. */
    public CompletableFuture<Void> host(String peer) {
        Endpoint url = PEERS.item(peer);
        return rest.handOver(sendUnless("not-found", url.get())
                .thenCompose(found -> found.filter(shown -> shown.flag("hosted"))
                        .map(CompletableFuture::completedFuture)
                        .orElseGet(() -> rest.send(url.repeatable("PUT", Map.of()))))
                .thenRun(() -> {}));
    }

    public CompletableFuture<Delivery> send(String sender, String target, String prefix, RawJson data) {
        return send(sender, Send.of(target, prefix, data));
    }

    /**
     * Sends as a {@linkplain #host hosted} peer, and completes once the message is delivered. Sends that are under way
     * together have no order.
     */
    public CompletableFuture<Delivery> send(String sender, Send message) {
        return rest.handOver(new Posting(rest, loop(), PEERS.item(sender).item("messages"), restTimeout).post(message));
    }

    @Override
    protected CompletableFuture<Void> disconnect() {
        rest.close();
        return completedFuture(null);
    }

    private static Endpoint membersOf(String bus) {
        return GROUPS.item(bus).item("members");
    }

    private CompletableFuture<Ban> putBan(String peer, Object fields) {
        return rest.call(BANS.item(peer).repeatable("PUT", fields), body -> body.read(Ban.class));
    }

    private CompletableFuture<BanPage> banPage(@Nullable String after, int limit) {
        return rest.send(BANS.with("after", after).with("limit", limit).get())
                .thenApply(page -> page.read(BanPage.class));
    }

    private CompletableFuture<List<Ban>> readBans(List<Ban> bans, @Nullable String after) {
        if (bans.size() >= MAX_BANS) {
            throw Refusal.tooLarge("There are over " + MAX_BANS + " bans. Read them a page at a time.");
        }
        return banPage(after, PAGE_BANS).thenCompose(page -> {
            bans.addAll(page.bans);
            return page.next == null ? completedFuture(List.copyOf(bans)) : readBans(bans, page.next);
        });
    }

    private CompletableFuture<Boolean> unless(String code, RestCalls.Request request) {
        return rest.handOver(sendUnless(code, request).thenApply(Optional::isPresent));
    }

    /** Empty if the request is refused with this code. */
    private CompletableFuture<Optional<Frame>> sendUnless(String code, RestCalls.Request request) {
        return rest.send(request)
                .thenApply(Optional::of)
                .exceptionallyCompose(failure ->
                        Futures.hasCode(failure, code) ? completedFuture(Optional.empty()) : failedFuture(failure));
    }

    public static final class Builder extends Options<Builder> {
        private final List<URI> urls;

        private Builder(List<URI> urls) {
            this.urls = urls;
        }

        public GatewayAdmin start() {
            return new GatewayAdmin(this);
        }

        private ReconnectingSocket.Target gateways() {
            return target("the gateway", () -> urls, "");
        }
    }
}
