package dev.shardwire.gateway.presence;

import static java.util.stream.Collectors.toUnmodifiableSet;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a peer's socket says of itself, in its entry in the registry.
 *
 * @param id tells leaving a group from a new socket that has yet to join it again
 * @param groups the ids of the buses that it has joined by its claim
 * @param ignores null if it ignores nobody, and otherwise new with each change of its list
 */
public record Connection(
        String id, Set<String> groups, @Nullable String ignores) {
    /** Most entries say no more than that, so they share it. */
    public static final Connection PLAIN = new Connection("", Set.of(), null);

    private static final String ID = "connection";
    private static final String GROUPS = "groups";
    private static final String IGNORES = "ignores";

    static Connection of(Map<String, String> metadata) {
        if (!metadata.containsKey(ID) && !metadata.containsKey(IGNORES)) {
            return PLAIN;
        }
        Set<String> groups = Pattern.compile(" ")
                .splitAsStream(metadata.getOrDefault(GROUPS, ""))
                .filter(busId -> !busId.isEmpty())
                .map(String::intern)
                .collect(toUnmodifiableSet());
        return new Connection(metadata.getOrDefault(ID, ""), groups, metadata.get(IGNORES));
    }

    public Map<String, String> toMetadata() {
        Map<String, String> metadata = new HashMap<>();
        if (!id.isEmpty()) {
            metadata.putAll(Map.of(ID, id, GROUPS, String.join(" ", groups)));
        }
        if (ignores != null) {
            metadata.put(IGNORES, ignores);
        }
        return metadata;
    }
}
