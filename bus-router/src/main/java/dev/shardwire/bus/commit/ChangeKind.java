package dev.shardwire.bus.commit;

/**
 * A kind of change. Redis keeps the number of the last entry of each kind, and refuses a write that relies on a kind
 * which has happened since the write was planned. Real messages rely only on {@link #MOVED}, {@link #QUEUES} and
 * {@link #SIZING}, so
 * neither new buses nor other replicas' messages ever make them plan again.
 */
public enum ChangeKind {
    /** Any change to the topology. */
    SHAPED,
    /** A path ceased to name the bus that it named. */
    MOVED,
    /** A simulated message set out or took a step. */
    SIMULATED,
    /** A topic got its first retained value, or one that reaches further. */
    RETAINED,
    /** A bus began to keep the messages of its group. Only those rely on it. */
    HISTORY,
    /** A topic lost its retained values. */
    CLEARED,
    /** A queue was opened or closed. */
    QUEUES,
    /** A world began or ceased to simulate the publishes that have no size. */
    SIZING
}
