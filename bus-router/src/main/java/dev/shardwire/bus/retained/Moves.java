package dev.shardwire.bus.retained;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.routing.Topics;
import java.util.LinkedHashMap;
import java.util.Map;

/** When retained values last joined or left one tree, or got another sender, by their topics. */
final class Moves {
    private static final int MAX_TOPICS = 32;

    /** The least recent first. */
    private final Map<String, Long> entryByTopic = new LinkedHashMap<>();

    /** Any topic may have moved up to this entry. */
    private long forgottenThrough;

    Moves(long forgottenThrough) {
        this.forgottenThrough = forgottenThrough;
    }

    void add(String topic, long entry) {
        entryByTopic.remove(topic);
        entryByTopic.put(topic, entry);
        if (entryByTopic.size() > MAX_TOPICS) {
            forgottenThrough = requireNonNull(
                    entryByTopic.remove(entryByTopic.keySet().iterator().next()));
        }
    }

    boolean anyAfter(long entry, String pattern) {
        return forgottenThrough > entry
                || entryByTopic.entrySet().stream()
                        .anyMatch(move -> move.getValue() > entry && Topics.matches(pattern, move.getKey()));
    }
}
