package dev.shardwire.bus.commit;

import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Map;

/** What Redis made of a {@link Write}. Only {@link Committed} changed anything. */
public sealed interface CommitResult {
    /** @param entry the entry appended or, for an empty write, the last one */
    record Committed(long entry) implements CommitResult {}

    record Stale() implements CommitResult {}

    /** Another replica lost a race, and goes first. */
    record NotOurTurn() implements CommitResult {}

    /** Redis has no room. A write that frees some would still pass. */
    record Full(Refusal refusal) implements CommitResult {}

    record KnownKeys(Map<String, String> messageIds) implements CommitResult {}

    /** The new keys of these owners do not fit their shares. */
    record TooManyKeys(List<String> owners) implements CommitResult {}

    /** The new retained values of these owners do not fit their shares. */
    record RetainedFull(List<String> owners) implements CommitResult {}

    /** Only so many of these inflows' jobs fit. */
    record QueuesFull(Map<Inflow, Integer> room) implements CommitResult {
        public record Inflow(String queueId, String subject) {}
    }

    /** These queues have got a member, or another replica has dropped the same jobs. */
    record QueuesChanged(List<String> queueIds) implements CommitResult {}

    /** One for each of the write's stream checks, of which some expected another. */
    record Streams(List<StreamVerdict> verdicts) implements CommitResult {}

    /** The claim on a new root has run out. */
    record ClaimLost(String claim) implements CommitResult {}

    /** These connections no longer hold their sessions, or their wills are gone. */
    record SessionsLost(List<String> tokens) implements CommitResult {}

    /** Another socket has claimed this producer. */
    record Fenced(String token) implements CommitResult {}
}
