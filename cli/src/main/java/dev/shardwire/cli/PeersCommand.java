package dev.shardwire.cli;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.peer.client.Ban;
import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.peer.client.PeerInfo;
import dev.shardwire.wire.Refusal;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "peers",
        description = "List the hosted and connected peers, or show one.",
        footer = {"  shardwire peers --connected", "  shardwire peers --find ann", "  shardwire peers Ann"})
final class PeersCommand implements Action {
    private static final List<String> COLUMNS = List.of("PEER", "CONNECTED", "HOSTED", "SOCKET", "GATEWAY", "THROTTLE");
    private static final List<String> DETAILS = List.of("INBOX", "INBOX_BYTES", "IGNORES");

    @Parameters(arity = "0..1", paramLabel = "PEER", description = "Show this one, with its inbox's size.")
    @Nullable
    String id;

    @Option(names = "--connected", description = "List only those that are connected.")
    boolean onlyConnected;

    @Option(names = "--find", paramLabel = "TEXT", description = "List only those with this in their id, in any case.")
    String find = "";

    @Override
    public void run(Invocation invocation) {
        if (id != null && (onlyConnected || !find.isEmpty())) {
            throw Failure.usage("--connected and --find narrow the list, so leave PEER out.");
        }
        Remote remote = invocation.reach(Service.GATEWAY, "peer:admin");
        try (GatewayAdmin admin = remote.gateway()) {
            if (id == null) {
                new Listing<>(invocation, COLUMNS, PeersCommand::row)
                        .printPages(after -> shownOf(remote.await(admin.peers(after, find, Listing.PAGE))), ifEmpty());
            } else {
                showOne(invocation, remote, admin, id);
            }
        }
    }

    /** A banned player is mostly neither hosted nor connected, and the ban is then the answer that is sought. */
    private static void showOne(Invocation invocation, Remote remote, GatewayAdmin admin, String id) {
        Optional<String> ban = remote.await(admin.getBan(id)).map(PeersCommand::inWords);
        try {
            invocation.show(
                    remote.await(admin.peer(id)), both(COLUMNS, DETAILS), peer -> both(row(peer), details(peer)));
        } catch (Failure failure) {
            throw failure.withPrefix(ban.map(words -> words + " ").orElse(""));
        }
        ban.ifPresent(invocation.terminal::note);
    }

    private static String inWords(Ban ban) {
        return Refusal.quote(ban.id()) + " is banned "
                + (ban.until() == null ? "for good" : "until " + ban.until().truncatedTo(ChronoUnit.SECONDS))
                + (ban.reason().isEmpty() ? "." : ": " + Refusal.quote(ban.reason()) + ".");
    }

    private Listing.Page<PeerInfo> shownOf(GatewayAdmin.PeerPage page) {
        List<PeerInfo> shown = page.peers().stream()
                .filter(peer -> peer.connected() || !onlyConnected)
                .toList();
        return new Listing.Page<>(shown, page.next());
    }

    private String ifEmpty() {
        String which = find.isEmpty() ? "" : " with " + Refusal.quote(find) + " in its id";
        return "No peer" + which + (onlyConnected ? " is connected." : " is hosted or connected.");
    }

    private static List<String> row(PeerInfo peer) {
        return List.of(
                peer.id(),
                peer.connected() ? "yes" : "no",
                peer.hosted() ? "yes" : "no",
                requireNonNullElse(peer.socket(), ""),
                requireNonNullElse(peer.gateway(), ""),
                requireNonNullElse(peer.throttle(), ""));
    }

    private static List<String> details(PeerInfo peer) {
        PeerInfo.InboxSize inbox = peer.inbox();
        return List.of(
                inbox == null ? "" : "" + inbox.messages(),
                inbox == null ? "" : "" + inbox.bytes(),
                peer.ignore() == null ? "" : String.join(",", peer.ignore()));
    }

    private static List<String> both(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
