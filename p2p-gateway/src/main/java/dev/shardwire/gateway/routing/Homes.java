package dev.shardwire.gateway.routing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Intake;
import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Post;
import dev.shardwire.gateway.delivery.RecentTransfers;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.gateway.link.Links;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.gateway.redis.Hosting;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.wire.Refusal;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/**
 * Sends for hosted peers. Each one's messages leave from one gateway, its home, so that its throttle, order and
 * message states hold whichever gateway a request reaches. Use it on the state loop.
 */
@Component
public final class Homes {
    private static final Duration STATE_MEMORY = Duration.ofMinutes(10);
    private static final Pattern MESSAGE_ID = Pattern.compile("(?<gateway>[0-9a-f]{12})-[0-9]{1,19}");

    private final NamingClient naming;
    private final NamingEntries entries;
    private final HostingView hosting;
    private final Intake intake;
    private final Sending sending;
    private final Links links;
    private final StampClock clock;
    private final LostPosts lostPosts;
    private final RecentTransfers states;

    Homes(
            NamingClient naming,
            NamingEntries entries,
            HostingView hosting,
            Intake intake,
            Sending sending,
            Links links,
            StampClock clock,
            GatewaySettings settings) {
        this.naming = naming;
        this.entries = entries;
        this.hosting = hosting;
        this.intake = intake;
        this.sending = sending;
        this.links = links;
        this.clock = clock;
        lostPosts = new LostPosts(clock, (micros, task) -> naming.loop().schedule(task, micros, TimeUnit.MICROSECONDS));
        states = new RecentTransfers(STATE_MEMORY, settings.maxRemembered(), System::nanoTime);
    }

    /**
     * The gateway that this peer's messages leave from; empty if it is this one, as for every peer that is not hosted. A
     * peer that is not remembered may be hosted, and is treated so.
     */
    public Optional<URI> homeOf(String peer) {
        Hosting known = hosting.known(peer);
        return known == null || known.isHosted() ? entries.homeOf(peer) : Optional.empty();
    }

    /** @param waitMillis after which the state so far is the answer */
    public CompletableFuture<MessageStatus> post(SendRequest request, long waitMillis) {
        String sender = request.envelope().sender();
        // Either peer may have just been hosted, changed or removed through another gateway.
        CompletableFuture<Hosting> ofSender = hosting.lookUp(sender);
        return refreshTarget(request.envelope())
                .thenCompose(refreshed -> ofSender)
                .thenCompose(found -> {
                    ThrottleMode throttle = found.throttle();
                    if (throttle == null) {
                        throw HostedPeers.notHosted(sender);
                    }
                    intake.takeOrRefuse(
                            sender,
                            request.envelope().rights(),
                            request.structure().data().bytes().length);
                    Post post = new Post(request, throttle, clock.limit(), waitMillis);
                    return homeOf(sender).map(home -> sendThrough(home, post)).orElseGet(() -> sendHere(post));
                });
    }

    /** Never fails: a target whose partition is away may still be reached on its socket. */
    private CompletableFuture<?> refreshTarget(Envelope envelope) {
        return envelope.isForGroup()
                ? CompletableFuture.completedFuture(null)
                : hosting.lookUp(envelope.target()).handle((found, failure) -> failure == null);
    }

    public CompletableFuture<MessageStatus> sendThrough(URI home, Post post) {
        return sending.passOn(() -> lostPosts.holdBack(links.to(home).send(post), post.latestStamp()));
    }

    public CompletableFuture<MessageStatus> sendHere(Post post) {
        SendRequest request = post.request();
        Long waitMillis = post.waitMillis();
        Transfer transfer = sending.send(request, post.throttle(), post.latestStamp());
        if (waitMillis == null) {
            return transfer.outcome();
        }
        states.put(request.envelope().sender() + "\n" + transfer.status().id(), transfer);
        CompletableFuture<MessageStatus> answer = transfer.outcome().copy();
        Future<?> timer = naming.loop().schedule(() -> answer.complete(transfer.status()), waitMillis, MILLISECONDS);
        return answer.whenComplete((status, failure) -> timer.cancel(false));
    }

    /** Asks the gateway that accepted the message, which its id names, even if the peer's home has moved since. */
    public CompletableFuture<MessageStatus> status(String sender, String id) {
        Matcher parts = MESSAGE_ID.matcher(id);
        String gateway = parts.matches() ? parts.group("gateway") : entries.gatewayId();
        if (gateway.equals(entries.gatewayId())) {
            return CompletableFuture.completedFuture(statusHere(sender, id));
        }
        Optional<Entry> known = naming.view().find(Services.P2P_GATEWAY, gateway);
        Refusal gone = Outcome.linkLost("The gateway that had this message has stopped.")
                .refusal();
        return (known.isPresent()
                        ? CompletableFuture.completedFuture(known)
                        : naming.lookup(Services.P2P_GATEWAY, gateway))
                .thenCompose(entry -> entry.flatMap(entries::elsewhere)
                        .map(url -> links.to(url).status(sender, id))
                        .orElseGet(() -> CompletableFuture.completedFuture(MessageStatus.failed(id, gone))));
    }

    public MessageStatus statusHere(String sender, String id) {
        Transfer transfer = states.get(sender + "\n" + id);
        if (transfer == null) {
            throw Refusal.notFound("This peer posted no message " + Refusal.quote(id) + " in the last 10 minutes.");
        }
        return transfer.status();
    }
}
