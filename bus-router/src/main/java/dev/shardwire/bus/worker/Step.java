package dev.shardwire.bus.worker;

import java.util.concurrent.CompletableFuture;

/**
 * What a member does with a job that it holds.
 *
 * @param done completes with the job's deadline, or fails with a refusal
 */
public record Step(Kind kind, Member member, HeldJob job, CompletableFuture<Long> done) {
    public enum Kind {
        ACK,
        EXTEND,
        /** Gives it back as a failed attempt. */
        FAIL,
        /** Gives back one that its member never started. */
        UNDO;

        public boolean givesBack() {
            return this == FAIL || this == UNDO;
        }
    }
}
