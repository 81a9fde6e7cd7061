package dev.shardwire.bench.naming;

import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.measure.Servers;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What the naming benchmarks ask of either side. Each lane and each watcher has a connection of its own. */
interface Registry extends AutoCloseable {
    Servers servers();

    /** Changes these instances over the server's own streaming protocol. */
    Lane socket(Loop loop, List<String> ids);

    /** Changes them with one HTTP request each. */
    Lane rest(Loop loop, List<String> ids);

    /** Returns once the watch holds. */
    Tally watch(Loop loop);

    /** The number of the change that each instance holds, by id. */
    Map<String, Long> storedChanges();

    @Override
    default void close() {
        servers().close();
    }

    static long changeOf(JsonNode registration) {
        return Long.parseLong(registration.at("/metadata/change").asString().substring(1));
    }
}
