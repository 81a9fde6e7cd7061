package dev.shardwire.server.redis;

import java.util.List;

/** Holds the log to its retention. Every replica trims; the script finds nothing to do for all but the first. */
final class LogTrimmer {
    private final Store store;
    private final Retention retention;
    private long grownBytes;
    private boolean trimming;

    LogTrimmer(Store store, Retention retention) {
        this.store = store;
        this.retention = retention;
    }

    /** A busy log would far outgrow its size between two timed trims. */
    void grewBy(int bytes) {
        grownBytes += bytes;
        if (isDue()) {
            trim();
        }
    }

    void trim() {
        if (trimming) {
            return;
        }
        trimming = true;
        grownBytes = 0;
        store.run(Script.TRIM, List.of(retention.maxAge().toMillis(), retention.maxBytes()))
                .whenComplete((result, failure) -> {
                    trimming = false;
                    if (failure == null && (result.reply().number() == 1 || isDue())) {
                        trim();
                    }
                });
    }

    private boolean isDue() {
        return grownBytes > retention.maxBytes() / 64;
    }
}
