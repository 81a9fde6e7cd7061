package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** The router's part of {@code RollingRestartIT}. */
public record RollingRouters(Suite suite, NamingClient naming) {
    /** Restarts each router while hundreds of publishes await their answers, and a slow message is in transit. */
    public void restartUnderLoad(Consumer<Service> restart) {
        Http http = suite.bus(0).http().token(suite.tokens().admin());
        Ship ship = Ship.with(http, "/B", "/E").bandwidth("/E", 1);
        String crawling = ship.publish(ship.simulated("/E", 500));
        String listing = "/v1/buses?under=" + ship.path("");
        JsonNode before = http.get(listing).expect(200).json().path("buses");
        JsonNode trace = ship.trace(crawling);

        try (BusClient client =
                BusClient.discover(naming).token(suite.tokens()::admin).start()) {
            Counting.Listener listener = Counting.listen(client, ship.path("/B"));
            Counting counting = new Counting(client, ship.path("/E"));
            for (Service router : suite.replicas(Jar.BUS)) {
                counting.awaitProgress();
                restart.accept(router);
            }
            counting.awaitProgress();
            listener.awaitExactly(counting.finish());
        }

        JsonNode after = http.get(listing).expect(200).json().path("buses");
        assertThat(texts(after, "id")).isEqualTo(texts(before, "id"));
        assertThat(after.path(2).path("backlogMs").asLong()).isGreaterThan(400_000);
        assertThat(ship.trace(crawling)).isEqualTo(trace);
    }
}
