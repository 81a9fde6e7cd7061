package dev.shardwire.system.contract;

import static dev.shardwire.system.contract.Stage.HOSTED;

import dev.shardwire.testkit.Jar;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests that take a limit tenfold. The services have 256 MiB of heap, and exit if they run out of it. */
abstract class TenfoldLimits {
    static final int MIB = 1 << 20;

    final Stage stage;

    TenfoldLimits(Stage stage) {
        this.stage = stage;
    }

    @BeforeEach
    void reset() {
        Stream.of(Jar.values()).forEach(stage::reset);
    }

    @AfterEach
    void everyServiceStillWorks() {
        reset();
        stage.http(Jar.NAMING).get("/v1/services/zone/instances/zone-1").expect(200);
        stage.http(Jar.GATEWAY)
                .post("/v1/peers/" + HOSTED + "/messages", Map.of("target", HOSTED, "prefix", "P", "data", 1))
                .expect(200);
    }

    static void sendUntilClosed(Runnable send) {
        try {
            send.run();
        } catch (UncheckedIOException closedMeanwhile) {
            // What the service said before it closed is what the caller checks.
        }
    }
}
