package dev.shardwire.bus.routing;

import dev.shardwire.wire.BusPath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Who listens for which pattern on which bus: the plan that lets a message skip every bus without a subscriber.
 *
 * <p>Keys are {@code pattern NUL path / NUL serial}, sorted. Patterns with the same first tokens are then
 * neighbours, which makes the map a trie, and under one pattern a subtree of buses is one range. Names hold no
 * control characters, so no name can pass for a separator.
 */
public final class PatternIndex<T> {
    private static final int MAX_REMEMBERED = 65_536;
    private static final int ENVELOPE_WEIGHT = 16;

    private final NavigableMap<String, T> listeners = new TreeMap<>();
    private Map<Envelope, List<T>> remembered = new HashMap<>();
    private int rememberedWeight;
    private long serial;
    private @Nullable Envelope lastEnvelope;
    private List<T> lastFound = List.of();

    /** Returns the key that removes the listener again. */
    public String add(String pattern, BusPath bus, T listener) {
        String key = pattern + '\0' + bus.text() + "/\0" + serial++;
        listeners.put(key, listener);
        forget();
        return key;
    }

    public void remove(String key) {
        listeners.remove(key);
        forget();
    }

    public Collection<T> all() {
        return listeners.values();
    }

    /** The listeners that get a message, each once. Later changes leave the returned list as it is. */
    public List<T> matching(Envelope envelope) {
        if (envelope.equals(lastEnvelope)) {
            // The next ones are likely to be this very object, which is quicker to compare.
            lastEnvelope = envelope;
            return lastFound;
        }
        List<T> found = remembered.get(envelope);
        if (found == null) {
            found = new ArrayList<>();
            descend("", envelope.topic().split("\\.", -1), 0, envelope.audience(), found);
            if (envelope.audience() instanceof Audience.Subtree) {
                remember(envelope, found);
            }
        }
        lastEnvelope = envelope;
        lastFound = found;
        return found;
    }

    private void descend(String matched, String[] tokens, int index, Audience audience, List<T> found) {
        String next = listeners.ceilingKey(matched);
        if (next == null || !next.startsWith(matched)) {
            return;
        }
        collect(matched + '>', audience, found);
        if (index == tokens.length - 1) {
            collect(matched + tokens[index], audience, found);
            collect(matched + '*', audience, found);
        } else {
            descend(matched + tokens[index] + '.', tokens, index + 1, audience, found);
            descend(matched + "*.", tokens, index + 1, audience, found);
        }
    }

    private void collect(String pattern, Audience audience, List<T> found) {
        if (audience instanceof Audience.Subtree subtree) {
            collectRange(pattern + '\0' + subtree.top().text(), '/', found);
        } else if (audience instanceof Audience.Buses buses) {
            buses.paths().forEach(bus -> collectRange(pattern + '\0' + bus.text() + '/', '\0', found));
        }
    }

    private void collectRange(String stem, char next, List<T> found) {
        listeners.subMap(stem + next, stem + (char) (next + 1)).forEach((key, listener) -> found.add(listener));
    }

    private void remember(Envelope envelope, List<T> found) {
        if (rememberedWeight > MAX_REMEMBERED) {
            forget();
        }
        remembered.put(envelope, found);
        rememberedWeight += ENVELOPE_WEIGHT + envelope.sender().text().length() / 16 + found.size();
    }

    private void forget() {
        lastEnvelope = null;
        lastFound = List.of();
        if (rememberedWeight > 0) {
            // Clearing would cost by the size that the map once had.
            remembered = new HashMap<>();
            rememberedWeight = 0;
        }
    }
}
