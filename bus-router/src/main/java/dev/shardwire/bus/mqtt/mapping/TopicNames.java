package dev.shardwire.bus.mqtt.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.routing.Topics;
import dev.shardwire.wire.Limits;
import java.io.ByteArrayOutputStream;
import java.text.Normalizer;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns an MQTT topic into a bus's, level by level, so that each comes back unchanged. */
public final class TopicNames {
    /** The first level of the topics on which only the router sends. */
    public static final String OWN = "$shardwire/";

    /** A call's id follows. */
    public static final String REPLIES = OWN + "reply/";

    public static final int MAX_BYTES = 1024;

    private static final HexFormat HEX = HexFormat.of().withUpperCase().withPrefix("%");

    /** MQTT's names of the topics that have no place in the plain scheme, by those on a bus. */
    static final Map<String, String> SPECIAL = special();

    /** The standard lets a client close its connection at any of these, and Mosquitto's library and Paho do. */
    static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\uFEFF\\p{IsNoncharacter_Code_Point}]");

    private static final String EMPTY_LEVEL = "%";

    /** A token may hold these and a level may not, so a level has them escaped. */
    private static final String ONLY_IN_TOKENS = "/+#";

    private TopicNames() {}

    public static String toBus(String topic) {
        String plain = Stream.of(topic.split("/", -1)).map(TopicNames::token).collect(Collectors.joining("."));
        return SPECIAL.containsKey(plain) ? standIn(plain) : plain;
    }

    public static String toMqtt(String topic) {
        String special = SPECIAL.get(topic);
        if (special != null) {
            return special;
        }
        String plain = Stream.of(topic.split("\\.", -1)).map(TopicNames::level).collect(Collectors.joining("/"));
        // Neither is a topic that a client could have published on.
        return plain.isEmpty() ? topic : plain.startsWith(OWN) ? "%24" + plain.substring(1) : plain;
    }

    /** For a message from a bus's own clients, who do not know what an MQTT client may choke on. */
    public static String toSafeMqtt(String topic) {
        return UNSAFE.matcher(toMqtt(topic)).replaceAll(one -> escaped(one.group()));
    }

    static String token(String level) {
        if (level.isEmpty()) {
            return EMPTY_LEVEL;
        }
        String token = escape(level, false);
        return Normalizer.isNormalized(token, Normalizer.Form.NFC) ? token : escape(level, true);
    }

    /** A token that no level becomes stands as it is. */
    private static String level(String token) {
        if (token.equals(EMPTY_LEVEL)) {
            return "";
        }
        String kept = token.replace("/", "%2F").replace("+", "%2B").replace("#", "%23");
        if (token.indexOf('%') < 0) {
            return kept;
        }
        var bytes = new ByteArrayOutputStream();
        for (int i = 0; i < token.length(); ) {
            int point = token.codePointAt(i);
            if (isEscape(token, i)) {
                bytes.write(HexFormat.fromHexDigits(token, i + 1, i + 3));
                i += 3;
            } else {
                String one = Character.toString(point);
                bytes.writeBytes((ONLY_IN_TOKENS.contains(one) ? escaped(one) : one).getBytes(UTF_8));
                i += one.length();
            }
        }
        String level = bytes.toString(UTF_8);
        boolean isLegal = level.chars().noneMatch(one -> one == 0 || ONLY_IN_TOKENS.indexOf(one) >= 0);
        return isLegal && token(level).equals(token) ? level : kept;
    }

    private static String escape(String level, boolean toAscii) {
        var token = new StringBuilder(level.length());
        for (int i = 0; i < level.length(); ) {
            int point = level.codePointAt(i);
            int next = i + Character.charCount(point);
            int spelt = isEscape(level, i) ? HexFormat.fromHexDigits(level, i + 1, i + 3) : -1;
            boolean isAtAnEnd = i == 0 || next == level.length();
            if (ONLY_IN_TOKENS.indexOf(spelt) >= 0) {
                token.append((char) spelt);
                next = i + 3;
            } else if (spelt >= 0
                    || level.equals(EMPTY_LEVEL)
                    || ".*>".indexOf(point) >= 0
                    || Limits.isUnprintable(point)
                    || (isAtAnEnd && Character.isSpaceChar(point))
                    || (toAscii && point > '~')) {
                token.append(escaped(Character.toString(point)));
            } else {
                token.appendCodePoint(point);
            }
            i = next;
        }
        return token.toString();
    }

    private static boolean isEscape(String text, int at) {
        return text.charAt(at) == '%'
                && at + 2 < text.length()
                && isDigit(text.charAt(at + 1))
                && isDigit(text.charAt(at + 2));
    }

    private static boolean isDigit(char one) {
        return (one >= '0' && one <= '9') || (one >= 'A' && one <= 'F');
    }

    private static String escaped(String text) {
        return HEX.formatHex(text.getBytes(UTF_8));
    }

    /** For a client's message on a reserved topic, which must not pass for the router's. No other topic begins so. */
    private static String standIn(String reserved) {
        return escaped(reserved.substring(0, 1)) + reserved.substring(1);
    }

    private static Map<String, String> special() {
        Map<String, String> special = new TreeMap<>();
        for (String reserved : List.of(Topics.ATTACHED, Topics.DETACHED, Topics.DROPPED, Topics.REQUEST)) {
            String levels = reserved.replace('.', '/');
            special.put(reserved, OWN + levels);
            special.put(standIn(reserved), levels);
        }
        return Collections.unmodifiableMap(special);
    }
}
