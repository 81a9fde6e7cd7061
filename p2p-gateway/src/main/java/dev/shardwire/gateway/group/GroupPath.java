package dev.shardwire.gateway.group;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.stream.Collectors;

/** The paths of buses, which name groups. */
public final class GroupPath {
    /** Far more than any tree's depth allows. It keeps a huge path from being held in a queue. */
    private static final int MAX_CHARS = 16 * 1024;

    private GroupPath() {}

    /** The form in which the router writes this path: one leading slash, none at the end, names in NFC. */
    public static String normal(String field, String typed, Limits limits) {
        List<String> names = List.of(bare(typed).split("/", -1));
        if (typed.length() > MAX_CHARS || names.contains("")) {
            throw Refusal.badRequest("'" + field + "' must be the path of a bus, such as /realm/guild.");
        }
        return names.stream().map(name -> limits.name(field, name)).collect(Collectors.joining("/", "/", ""));
    }

    /** Whether {@code path} is {@code root} or lies below it. {@code /} is above all. */
    public static boolean covers(String root, String path) {
        // With the last slash, /A/B does not pass for an ancestor of /A/BC.
        return root.equals("/") || (bare(path) + "/").startsWith(bare(root) + "/");
    }

    private static String bare(String path) {
        int from = path.startsWith("/") ? 1 : 0;
        return path.substring(from, Math.max(from, path.length() - (path.endsWith("/") ? 1 : 0)));
    }
}
