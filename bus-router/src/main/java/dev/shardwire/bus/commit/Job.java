package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.State;
import dev.shardwire.wire.Refusal;

/** Requests that share one log entry. */
interface Job {
    /** Plans from scratch, and is called again after each write that Redis turns down. */
    Write plan(State state, long nowMicros);

    /** Takes in why the last plan was turned down. */
    default void learn(CommitResult result) {}

    /** The last plan is in the log, and this replica has applied it. */
    void committed(String idPrefix);

    void fail(Refusal refusal);
}
