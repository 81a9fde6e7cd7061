package dev.shardwire.cli;

import static java.util.stream.Collectors.joining;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.View;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "services",
        description = "List the registered services, or the instances of some.",
        footer = {"  shardwire services", "  shardwire services zone --json | jq -r '.[].addresses[0]'"})
final class ServicesCommand implements Action {
    @Parameters(paramLabel = "SERVICE", description = "Without any, count the instances of all but p2p-peer.")
    List<String> services = new ArrayList<>();

    record Counted(String name, long instances, long up, long draining) {
        static Counted of(String name, List<Entry> entries) {
            long up = entries.stream()
                    .filter(entry -> entry.status() == Status.UP)
                    .count();
            return new Counted(name, entries.size(), up, entries.size() - up);
        }

        List<String> row() {
            return List.of(name, "" + instances, "" + up, "" + draining);
        }
    }

    @Override
    public void run(Invocation invocation) {
        Remote remote = invocation.reach(Service.NAMING, "naming:read");
        try (NamingClient client = Registry.watching(remote, services).start()) {
            Registry.awaitView(invocation.terminal, remote, client, services);
            View view = client.view();
            if (!view.isCurrent()) {
                invocation.terminal.note("The naming service is not up to date. This is what it last knew.");
            }
            if (services.isEmpty()) {
                List<Counted> all = view.services().stream()
                        .sorted()
                        .map(name -> Counted.of(name, view.instances(name)))
                        .toList();
                new Listing<>(invocation, List.of("SERVICE", "INSTANCES", "UP", "DRAINING"), Counted::row)
                        .print(all, "No service is registered.");
            } else {
                List<Entry> entries = services.stream()
                        .distinct()
                        .flatMap(name -> view.instances(name).stream())
                        .toList();
                new Listing<>(invocation, Registry.COLUMNS, Registry::row)
                        .print(
                                entries,
                                "No instance of %s is registered."
                                        .formatted(services.stream()
                                                .map(Refusal::quote)
                                                .collect(joining(" or "))));
            }
        }
    }
}
