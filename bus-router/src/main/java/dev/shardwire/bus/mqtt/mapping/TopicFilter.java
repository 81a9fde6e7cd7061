package dev.shardwire.bus.mqtt.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.routing.Topics;
import dev.shardwire.wire.Refusal;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What an MQTT client subscribes to. */
public final class TopicFilter {
    public static final int MAX_A_SESSION = 1000;
    public static final int MAX_BYTES_A_SESSION = 64 * 1024;

    private static final String SHARED = "$share/";

    private final String text;
    private final String shareName;
    private final List<String> levels;

    private TopicFilter(String text, String shareName, String filter) {
        this.text = text;
        this.shareName = shareName;
        levels = List.of(filter.split("/", -1));
    }

    /** @throws Refusal if the standard forbids it */
    public static TopicFilter parse(String text) {
        String[] parts = text.startsWith(SHARED) ? text.split("/", 3) : new String[] {"", "", text};
        if (text.startsWith(SHARED) && (parts.length < 3 || parts[1].isEmpty() || hasWildcard(parts[1]))) {
            throw Refusal.badRequest(
                    "Write a shared filter like $share/workers/jobs/#, not " + Refusal.quote(text) + ".");
        }
        var filter = new TopicFilter(text, parts[1], parts[2]);
        for (int i = 0; i < filter.levels.size(); i++) {
            String level = filter.levels.get(i);
            boolean isWellPlaced = level.equals("+") || (level.equals("#") && i == filter.levels.size() - 1);
            if (parts[2].isEmpty() || (hasWildcard(level) && !isWellPlaced)) {
                throw Refusal.badRequest(
                        "A filter is not empty, and has + only as a whole level and # only as the last, unlike "
                                + Refusal.quote(text) + ".");
            }
        }
        return filter;
    }

    public static boolean hasWildcard(String text) {
        return text.indexOf('+') >= 0 || text.indexOf('#') >= 0;
    }

    /** As the client wrote it. */
    public String text() {
        return text;
    }

    public int bytes() {
        return ByteBufUtil.utf8Bytes(text);
    }

    public boolean isShared() {
        return !shareName.isEmpty();
    }

    public boolean isTooLong() {
        return (shareName + String.join("/", levels)).getBytes(UTF_8).length > TopicNames.MAX_BYTES;
    }

    public boolean isExact() {
        return levels.stream().noneMatch(TopicFilter::hasWildcard);
    }

    /** Whether it has nothing but wildcards. */
    public boolean isCatchAll() {
        return levels.stream().allMatch(TopicFilter::hasWildcard);
    }

    /** For the queue of a share. */
    public String queueName() {
        return "$share/" + TopicNames.token(shareName) + "/"
                + levels.stream().map(TopicNames::token).collect(Collectors.joining("/"));
    }

    /** No topic matches two of them. They also match some that begin with {@code $}, which {@link #admits} leaves out. */
    public List<String> patterns() {
        List<String> tokens = levels.stream()
                .map(level -> level.equals("+") ? "*" : level.equals("#") ? ">" : TopicNames.token(level))
                .toList();
        List<String> patterns = new ArrayList<>(List.of(String.join(".", tokens)));
        if (tokens.size() > 1 && tokens.get(tokens.size() - 1).equals(">")) {
            patterns.add(String.join(".", tokens.subList(0, tokens.size() - 1)));
        }
        TopicNames.SPECIAL.forEach((onBus, inMqtt) -> {
            if (matches(inMqtt) && patterns.stream().noneMatch(pattern -> Topics.matches(pattern, onBus))) {
                patterns.add(onBus);
            }
        });
        return patterns;
    }

    /** For a topic that one of its patterns has matched. */
    public boolean admits(String topic) {
        return (topic.charAt(0) != '$' && !levels.get(0).startsWith("$")) || matches(topic);
    }

    public boolean matches(String topic) {
        if (topic.charAt(0) == '$' && hasWildcard(levels.get(0))) {
            return false;
        }
        int start = 0;
        for (String level : levels) {
            if (level.equals("#")) {
                return true;
            }
            if (start > topic.length()) {
                return false;
            }
            int slash = topic.indexOf('/', start);
            int end = slash < 0 ? topic.length() : slash;
            if (!level.equals("+") && !(level.length() == end - start && topic.startsWith(level, start))) {
                return false;
            }
            start = end + 1;
        }
        return start > topic.length();
    }
}
