package dev.shardwire.bus.worker;

import dev.shardwire.bus.log.LoggedMessage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What one call to Redis does for one queue.
 *
 * @param members how many this router has
 * @param takers those that want jobs, the next in turn first
 */
public record Turn(String queueId, int members, List<Step> steps, List<Taker> takers) {
    /** Carries out turns, on the state loop. */
    public interface Source {
        /** Each call also says that this router's members are still there. */
        CompletableFuture<Outcomes> take(List<Turn> turns);
    }

    public record Taker(Member member, int wanted) {}

    /** @param hadLapsed whether this router's members had ceased to count, so that queues may have forgotten them */
    public record Outcomes(boolean hadLapsed, List<Optional<Outcome>> unlessGone) {}

    /**
     * @param wasHeld for each step, whether its member still held the job
     * @param againInMillis when there may be more to take although the log says nothing; -1 for never
     */
    public record Outcome(List<Boolean> wasHeld, long againInMillis, List<Dealt> dealt) {}

    /**
     * @param taker an index into the turn's
     * @param ticket names this hand-over in later steps
     * @param message has the job's id as the one that it was published under
     */
    public record Dealt(int taker, String ticket, int attempt, LoggedMessage message) {}
}
