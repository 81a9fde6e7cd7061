package dev.shardwire.server.web.problem;

import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.MeterRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whatever is dropped is logged with its id, and counted in {@code shardwire_dropped_total}. */
public final class Drops {
    private static final Logger log = LoggerFactory.getLogger(Drops.class);

    private final MeterRegistry meters;

    public Drops(MeterRegistry meters) {
        this.meters = meters;
    }

    /** Shows these reasons as 0 from the start; Prometheus sees no increase in a series that is born at 1. */
    public void expect(String... reasons) {
        for (String reason : reasons) {
            meters.counter("shardwire.dropped", "reason", reason);
        }
    }

    /**
     * @param reason one of the service's constants, never a user's text
     * @param id may be a user's text
     */
    public void record(String reason, String id) {
        meters.counter("shardwire.dropped", "reason", reason).increment();
        log.info("Dropped {}: {}", Refusal.quote(id), reason);
    }
}
