package dev.shardwire.bus.queue;

import dev.shardwire.wire.Refusal;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * @param id random, so that a queue which is deleted and made again is another one. Its first letter gives the {@link Kind}
 * @param pattern several, with tabs between them, unless it is a plain queue
 * @param owner the subject that made it, and whose share it takes; empty for none
 */
public record WorkQueue(String id, String busId, String name, String pattern, String owner) {
    public enum Kind {
        /** Made by a {@code subscribe}, and named by its members. */
        PLAIN(""),
        /** The private queue of an MQTT session, which ends the session if it overflows. */
        SESSION("s"),
        /** That of a shared MQTT subscription. Like a session's, it lasts until {@code sessions.lua} ends it. */
        SHARE("g");

        private final String letter;

        Kind(String letter) {
            this.letter = letter;
        }

        public String newId() {
            return letter
                    + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        }
    }

    public static WorkQueue of(String id, String busId, String name, Collection<String> patterns, String owner) {
        return new WorkQueue(id, busId, name, String.join("\t", new TreeSet<>(patterns)), owner);
    }

    public static WorkQueue parse(String text) {
        String[] fields = text.split("\n", 5);
        return new WorkQueue(fields[0], fields[1], fields[2], fields[3], fields[4]);
    }

    public Kind kind() {
        return id.startsWith(Kind.SESSION.letter)
                ? Kind.SESSION
                : id.startsWith(Kind.SHARE.letter) ? Kind.SHARE : Kind.PLAIN;
    }

    public List<String> patterns() {
        return pattern.isEmpty() ? List.of() : List.of(pattern.split("\t", -1));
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
        return kind() == Kind.PLAIN && pattern.startsWith("bus.");
    }

    /** What it is found by on its bus. No name that a member gives can lead to another kind than a plain one. */
    String keyOnBus() {
        return kind() == Kind.PLAIN ? name : name + '\n' + id;
    }
}
