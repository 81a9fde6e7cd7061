package dev.shardwire.wire;

import java.util.List;

/** The names from a root down to a bus, as in {@code /A/E/G}. */
public record BusPath(String text) {
    /** Reads a path as people type it: the first slash is optional and a last one is ignored. */
    public static BusPath parse(String field, String typed, Limits limits) {
        String names = typed.strip();
        names = names.startsWith("/") ? names.substring(1) : names;
        names = names.endsWith("/") ? names.substring(0, names.length() - 1) : names;
        StringBuilder text = new StringBuilder();
        for (String name : names.split("/", -1)) {
            if (name.isBlank()) {
                throw Refusal.badRequest("'" + field + "' has an empty name in it. Write it like /ship/bridge.");
            }
            text.append('/').append(limits.name(field, name));
        }
        return new BusPath(text.toString());
    }

    /** The subtrees in a token's {@code buses} claim. {@code /} becomes the empty path, which is a prefix of all. */
    public static List<BusPath> ofClaim(List<String> claim) {
        return claim.stream()
                .filter(path -> !path.isBlank())
                .map(path -> path.startsWith("/") ? path : "/" + path)
                .map(path -> new BusPath(path.endsWith("/") ? path.substring(0, path.length() - 1) : path))
                .toList();
    }

    public static BusPath root(String name) {
        return new BusPath("/" + name);
    }

    /** The path of the tree's root. */
    public BusPath root() {
        int end = text.indexOf('/', 1);
        return end < 0 ? this : new BusPath(text.substring(0, end));
    }

    public BusPath child(String name) {
        return new BusPath(text + "/" + name);
    }

    public List<String> names() {
        return List.of(text.substring(1).split("/", -1));
    }

    /** Compares whole names because, as text, {@code /A/B} looks like an ancestor of {@code /A/BC}. */
    public boolean isPrefixOf(BusPath other) {
        return other.text.startsWith(text)
                && (other.text.length() == text.length() || other.text.charAt(text.length()) == '/');
    }

    public boolean isWithinAny(List<BusPath> subtrees) {
        for (BusPath subtree : subtrees) {
            if (subtree.isPrefixOf(this)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String toString() {
        return text;
    }
}
