package dev.shardwire.cli;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.protocol.Status;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "drain",
        description = "Take an instance out of service, or put it back.",
        footer = {"  shardwire drain zone zone-1", "  shardwire drain zone zone-1 --undo"})
final class DrainCommand implements Action {
    @Parameters(index = "0", paramLabel = "SERVICE", description = "The service.")
    String service = "";

    @Parameters(index = "1", paramLabel = "ID", description = "The instance.")
    String id = "";

    @Option(names = "--undo", description = "Give it the status that its owner says.")
    boolean undo;

    @Override
    public void run(Invocation invocation) {
        Remote remote = invocation.reach(Service.NAMING, Services.OWN.contains(service) ? "service" : "naming:write");
        try (NamingClient client = remote.naming().watch().start()) {
            Entry entry = remote.await(undo ? client.undrain(service, id) : client.drain(service, id));
            invocation.show(entry, Registry.COLUMNS, Registry::row);
            if (undo && entry.status() == Status.DRAINING) {
                invocation.terminal.note("It is still draining, because its owner says so.");
            }
        }
    }
}
