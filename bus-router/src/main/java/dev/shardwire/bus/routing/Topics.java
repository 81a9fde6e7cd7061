package dev.shardwire.bus.routing;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.Set;

/** The syntax of topics and patterns. */
public final class Topics {
    public static final String ATTACHED = "bus.attached";
    public static final String DETACHED = "bus.detached";
    public static final String DROPPED = "bus.dropped";

    /** What gateways hand to the members of a group. */
    public static final String GROUP = "p2p.group";

    /** What gateways call a bus with for a player, whom they vouch for. */
    public static final String REQUEST = "p2p.request";

    private static final Set<String> RESERVED = Set.of(ATTACHED, DETACHED, DROPPED);

    private Topics() {}

    /** Checks and normalises the topic of a publish. */
    public static String topic(String typed, Limits limits) {
        String topic = limits.name("topic", typed);
        for (String token : tokens("topic", topic)) {
            if (hasWildcard(token)) {
                throw Refusal.badRequest("'topic' must not contain * or >, which belong in patterns.");
            }
        }
        if (RESERVED.contains(topic)) {
            throw new Refusal(400, "reserved-topic", "Only the router publishes " + topic + ". Choose another topic.");
        }
        return topic;
    }

    /** Checks and normalises the pattern of a subscription. */
    public static String pattern(String typed, Limits limits) {
        String pattern = limits.name("pattern", typed);
        String[] tokens = tokens("pattern", pattern);
        for (int i = 0; i < tokens.length; i++) {
            boolean wellPlaced = tokens[i].equals("*") || (tokens[i].equals(">") && i == tokens.length - 1);
            if (hasWildcard(tokens[i]) && !wellPlaced) {
                throw Refusal.badRequest(
                        "'pattern' may use * only as a whole token and > only as the last, as in hull.*.>");
            }
        }
        return pattern;
    }

    /** For one topic. {@link PatternIndex} matches it against many patterns at once. */
    public static boolean matches(String pattern, String topic) {
        String[] wanted = pattern.split("\\.", -1);
        String[] tokens = topic.split("\\.", -1);
        for (int i = 0; i < Math.min(wanted.length, tokens.length); i++) {
            if (wanted[i].equals(">")) {
                return true;
            }
            if (!wanted[i].equals("*") && !wanted[i].equals(tokens[i])) {
                return false;
            }
        }
        return wanted.length == tokens.length;
    }

    /** What every topic that matches begins with. */
    public static String stemOf(String pattern) {
        return pattern.split("[*>]", 2)[0];
    }

    private static String[] tokens(String field, String text) {
        String[] tokens = text.split("\\.", -1);
        for (String token : tokens) {
            if (token.isBlank()) {
                throw Refusal.badRequest("'" + field + "' has an empty token. Write it like hull.breach");
            }
        }
        return tokens;
    }

    private static boolean hasWildcard(String token) {
        return token.contains("*") || token.contains(">");
    }
}
