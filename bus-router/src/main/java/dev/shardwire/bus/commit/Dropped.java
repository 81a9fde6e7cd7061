package dev.shardwire.bus.commit;

/**
 * A branch of a simulated message that ended early: the data of {@code bus.dropped}.
 *
 * @param bus the first bus that it did not reach, by its path at the time of the publish
 */
public record Dropped(String id, String reason, String bus) {}
