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
        subcommands = BanCommand.All.class,
        footer = {
            "  shardwire ban Eve --reason 'Speed hack' --for 7d",
            "  shardwire ban Eve --undo",
            "  shardwire ban list"
        })
final class BanCommand implements Action {
    private static final List<String> COLUMNS = List.of("PEER", "UNTIL", "REASON");

    @Parameters(arity = "0..1", paramLabel = "PEER", description = "Its id. Put -- before one that is called list.")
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

    @Override
    public void run(Invocation invocation) {
        boolean hasTerms = reason != null || time != null;
        if (undo && hasTerms) {
            throw Failure.usage("--undo takes neither --reason nor --for.");
        }
        if (id == null && (undo || hasTerms)) {
            throw Failure.usage("Name the peer. See shardwire ban --help.");
        }
        Remote remote = invocation.reach(Service.GATEWAY, "peer:admin");
        try (GatewayAdmin admin = remote.gateway()) {
            if (id == null) {
                new Listing<>(invocation, COLUMNS, BanCommand::row)
                        .printPages(
                                after -> remote.await(admin.bans(after, Listing.PAGE)),
                                Ban::id,
                                ban -> true,
                                "Nobody is banned.");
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

    /** Without it, {@code ban list} would ban a peer. */
    @Command(name = "list", aliases = "ls", description = "List the bans.", footer = "  shardwire ban list --json")
    static final class All implements Action {
        @Override
        public void run(Invocation invocation) {
            new BanCommand().run(invocation);
        }
    }
}
