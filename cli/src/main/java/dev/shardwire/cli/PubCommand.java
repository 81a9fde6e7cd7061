package dev.shardwire.cli;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.wire.json.RawJson;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "pub",
        description = "Publish a message, and print its id.",
        footer = {
            "  shardwire pub /ship/engine hull.breach '{\"deck\": 3}'",
            "  shardwire pub /ship/engine engine.state --retain 1 < state.json",
            "  tail -f engine.log | shardwire pub /ship/engine engine.log --lines --text"
        })
final class PubCommand implements Action {
    @Mixin
    Payload payload = new Payload();

    @Option(names = "--lines", description = "Publish each line of standard input. Stop at the first that fails.")
    boolean lines;

    @Option(names = "--retain", paramLabel = "N", description = "Keep the topic's last N values for later readers.")
    int retain;

    @Option(names = "--transient", description = "Store it nowhere. It then has no id.")
    boolean isTransient;

    @Option(names = "--size", paramLabel = "UNITS", description = "Simulate it at this size.")
    double size;

    @Option(names = "--key", paramLabel = "KEY", description = "Make a repeat with this key take effect once.")
    @Nullable
    String key;

    @Override
    public void run(Invocation invocation) {
        if (lines && !payload.isFromInput()) {
            throw Failure.usage("--lines reads standard input, so leave DATA out.");
        }
        if (lines && key != null) {
            throw Failure.usage("With one --key, only the first of the --lines would be published.");
        }
        Map<String, String> headers = payload.headers();
        RawJson single = lines ? null : payload.data(invocation.terminal);
        Remote remote = invocation.reach(Service.BUS, "bus:publish");
        try (BusClient client = remote.bus()) {
            remote.requireBus(client, payload.bus);
            Consumer<RawJson> publish = data -> {
                if (isTransient) {
                    remote.await(client.ready());
                }
                String id = remote.await(client.publish(publication(data, headers)));
                if (invocation.json || !isTransient) {
                    invocation.show(isTransient ? Map.of() : Map.of("id", id), id);
                }
            };
            if (single == null) {
                payload.forEachLine(invocation.terminal, publish);
            } else {
                publish.accept(single);
            }
        }
    }

    private Publication publication(RawJson data, Map<String, String> headers) {
        Publication stored = new Publication(payload.bus, payload.topic, data, size, payload.within, key)
                .withHeaders(headers)
                .retain(retain);
        return isTransient ? stored.asTransient() : stored;
    }
}
