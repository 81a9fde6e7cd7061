package dev.shardwire.system.bus;

import dev.shardwire.system.shared.Polling;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Awaitility, with patience for a busy machine. */
final class Await {
    private Await() {}

    static void until(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .pollDelay(Duration.ofMillis(20))
                .pollInterval(Polling.SLOWING)
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }
}
