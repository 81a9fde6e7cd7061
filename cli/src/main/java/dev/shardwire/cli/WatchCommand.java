package dev.shardwire.cli;

import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Sync;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "watch",
        description = "Print the instances that are present, then each one added, updated or removed.",
        footer = {"  shardwire watch", "  shardwire watch zone --count 1    # waits until there is a zone"})
final class WatchCommand implements Action {
    @Parameters(paramLabel = "SERVICE", description = "Without any, watch all but p2p-peer.")
    List<String> services = new ArrayList<>();

    @Mixin
    Follower.Count count = new Follower.Count();

    record Event(String change, Entry entry) {
        String line() {
            return "%s  %-7s  %s"
                    .formatted(Follower.timeOfDay(), change, String.join("  ", Registry.row(entry)))
                    .stripTrailing();
        }
    }

    @Override
    public void run(Invocation invocation) {
        Remote remote = invocation.reach(Service.NAMING, "naming:read");
        Follower follower = new Follower(invocation.terminal, remote, count);
        try (NamingClient client = Registry.watching(remote, services)
                .listener(new Printer(follower, invocation.json))
                .start()) {
            Registry.awaitView(invocation.terminal, remote, client, services);
            follower.note("Watching. Ctrl-C stops.");
            follower.follow(client.view()::isCurrent, () -> Registry.probe(client, services));
        }
    }

    private static final class Printer implements NamingListener {
        private static final String MERGED = "Gap: of the changes meanwhile, only the net effect was printed.";

        private final Follower follower;
        private final boolean json;
        private boolean hasSynced;
        private boolean isAway;

        Printer(Follower follower, boolean json) {
            this.follower = follower;
            this.json = json;
        }

        @Override
        public void onChanges(List<Change> changes) {
            for (Change change : changes) {
                String kind = hasSynced ? change.kind().name().toLowerCase(Locale.ROOT) : "present";
                Event event = new Event(kind, change.entry());
                follower.item(() -> json ? Printable.json(event) : event.line());
            }
        }

        @Override
        public void onCurrent(boolean current) {
            if (current && isAway) {
                follower.note(MERGED);
            }
            isAway = !current;
        }

        @Override
        public void onSync(Sync.Mode mode) {
            if (hasSynced && !isAway && mode == Sync.Mode.SNAPSHOT) {
                follower.note(MERGED);
            }
            hasSynced = true;
        }
    }
}
