package dev.shardwire.server.redis;

import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

/** Holds the log to its retention. Every replica trims; the script finds nothing to do for all but the first. */
final class LogTrimmer {
    private final Store store;
    private final Duration maxAge;
    private final LongSupplier share;
    private long maxBytes;
    private long grownBytes;
    private boolean trimming;

    /** @param share the bytes that this log may have at the moment */
    LogTrimmer(Store store, Duration maxAge, LongSupplier share) {
        this.store = store;
        this.maxAge = maxAge;
        this.share = share;
        maxBytes = share.getAsLong();
    }

    /** A busy log would far outgrow its size between two timed trims. */
    void grewBy(int bytes) {
        grownBytes += bytes;
        if (!trimming && isDue()) {
            // Behind the commit that may follow this entry, which must not wait for it.
            store.loop().execute(this::trim);
        }
    }

    void trim() {
        if (trimming) {
            return;
        }
        trimming = true;
        grownBytes = 0;
        maxBytes = share.getAsLong();
        store.run(Script.TRIM, List.of(maxAge.toMillis(), maxBytes)).whenComplete((result, failure) -> {
            trimming = false;
            if (failure == null && (result.reply().number() == 1 || isDue())) {
                trim();
            }
        });
    }

    private boolean isDue() {
        return grownBytes > maxBytes / 64;
    }
}
