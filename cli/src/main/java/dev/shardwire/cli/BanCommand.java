package dev.shardwire.cli;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.peer.client.Ban;
import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "ban",
        description = "Ban a peer, lift its ban, or list the bans.",
        footer = {
            "  shardwire ban Eve --reason 'Speed hack' --for 7d",
            "  shardwire ban Eve --undo",
            "  shardwire ban --list"
        })
final class BanCommand implements Action {
    private static final List<String> COLUMNS = List.of("PEER", "UNTIL", "REASON");

    @Parameters(arity = "0..1", paramLabel = "PEER", description = "Its id. Put -- before one that starts with -.")
    @Nullable
    String id;

    @Option(names = "--reason", paramLabel = "TEXT", description = "What the peer is told.")
    @Nullable
    String reason;

    @Option(names = "--for", paramLabel = "TIME", description = "Such as 15m or 7d (default: for good).")
    @Nullable
    Duration time;

    @Option(names = "--undo", description = "Lift the ban.")
    boolean undo;

    /** Not a subcommand, since any word may be a peer's id. */
    @Option(names = "--list", description = "List the bans.")
    boolean list;

    @Override
    public void run(Invocation invocation) {
        boolean hasTerms = reason != null || time != null;
        if (undo && hasTerms) {
            throw Failure.usage("--undo takes neither --reason nor --for.");
        }
        if (list && (id != null || undo || hasTerms)) {
            throw Failure.usage("--list takes no peer, --reason, --for or --undo.");
        }
        if (id == null && !list) {
            throw Failure.usage("Name the peer, or list the bans with shardwire ban --list.");
        }
        Remote remote = invocation.reach(Service.GATEWAY, "peer:admin");
        try (GatewayAdmin admin = remote.gateway()) {
            if (id == null) {
                new Listing<>(invocation, COLUMNS, BanCommand::row)
                        .printPages(
                                after -> pageOf(remote.await(admin.bans(after, Listing.PAGE))), "Nobody is banned.");
            } else if (!undo) {
                String told = requireNonNullElse(reason, "");
                Ban ban = remote.await(time == null ? admin.ban(id, told) : admin.ban(id, told, time));
                invocation.show(ban, COLUMNS, BanCommand::row);
            } else if (remote.await(admin.unban(id))) {
                invocation.show(Map.of("unbanned", id), "Lifted the ban of " + id + ".");
            } else {
                throw Failure.of(Refusal.quote(id) + " is not banned. (not-banned)");
            }
        }
    }

    private static List<String> row(Ban ban) {
        String until = ban.until() == null
                ? "forever"
                : ban.until().truncatedTo(ChronoUnit.SECONDS).toString();
        return List.of(ban.id(), until, ban.reason());
    }

    /** Only the last page of bans is short. */
    private static Listing.Page<Ban> pageOf(List<Ban> bans) {
        return new Listing.Page<>(
                bans,
                bans.size() < Listing.PAGE ? null : bans.get(bans.size() - 1).id());
    }
}
