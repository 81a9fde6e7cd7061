package dev.shardwire.system.shared;

import java.time.Duration;
import org.awaitility.pollinterval.PollInterval;

public final class Polling {
    /** Often at first, and then less so, since each poll takes processor time from the services that are awaited. */
    public static final PollInterval SLOWING = (count, previous) -> Duration.ofMillis(Math.min(15 + 5L * count, 100));

    private Polling() {}
}
