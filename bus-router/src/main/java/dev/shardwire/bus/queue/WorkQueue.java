package dev.shardwire.bus.queue;

import dev.shardwire.wire.Refusal;

/**
 * @param id random, so that a queue which is deleted and made again is another one
 * @param owner the subject that made it, and whose share it takes; empty for none
 */
public record WorkQueue(String id, String busId, String name, String pattern, String owner) {
    public static WorkQueue parse(String text) {
        String[] fields = text.split("\n", 5);
        return new WorkQueue(fields[0], fields[1], fields[2], fields[3], fields[4]);
    }

    /** As Redis and the log hold it. */
    public String text() {
        return String.join("\n", id, busId, name, pattern, owner);
    }

    /** @throws Refusal if it has another */
    public WorkQueue requirePattern(String wanted) {
        if (!pattern.equals(wanted)) {
            throw new Refusal(
                    409,
                    "queue-conflict",
                    "The queue " + Refusal.quote(name) + " has the pattern " + Refusal.quote(pattern)
                            + ". Use that, choose another name, or delete the queue.");
        }
        return this;
    }

    /** Workers that take every topic should not be handed the notices of their own failures. */
    boolean collectsNotices() {
        return pattern.startsWith("bus.");
    }
}
