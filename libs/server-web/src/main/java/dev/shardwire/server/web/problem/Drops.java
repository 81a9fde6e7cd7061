package dev.shardwire.server.web.problem;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whatever is dropped is logged with its id, and counted in {@code shardwire_dropped_total}. */
public final class Drops implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Drops.class);
    private static final int MAX_WAITING_LINES = 10_000;

    private final MeterRegistry meters;
    private final AtomicLong unlogged = new AtomicLong();
    /** Drops come in bursts on the state loop, which must not wait for whoever reads the log. */
    private final ExecutorService writer = new ThreadPoolExecutor(
            0,
            1,
            1,
            MINUTES,
            new LinkedBlockingQueue<>(MAX_WAITING_LINES),
            new DefaultThreadFactory("drops", true),
            (line, full) -> unlogged.incrementAndGet());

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
        explain("Dropped " + Refusal.quote(id) + ": " + reason);
    }

    /** Logs what a client could not be told. Quote any user's text in the line. */
    public void explain(String line) {
        writer.execute(() -> {
            log.info("{}", line);
            long more = unlogged.getAndSet(0);
            if (more > 0) {
                log.warn("Dropped {} more, faster than their ids could be logged", more);
            }
        });
    }

    @Override
    public void close() throws InterruptedException {
        writer.shutdown();
        writer.awaitTermination(200, MILLISECONDS);
    }
}
