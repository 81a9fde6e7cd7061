package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.PatternIndex;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All subscriptions of this replica, within its limits: by pattern, by bus, and in turn for a fresh cursor. */
final class SubscriptionIndex {
    /** Each subscription holds copies of its bus's path, its pattern and its label, so a count alone bounds no memory. */
    private static final long CHARS_EACH = 80;

    private static final long MIN_CHARS_IN_ALL = 16_000_000;

    private final int maxSubscriptions;
    private final long maxChars;
    private final PatternIndex<Subscription> patterns = new PatternIndex<>();
    private final RoundRobin<Subscription> turns = new RoundRobin<>();
    private final Map<String, Map<Subscription, Keys>> byBusId = new HashMap<>();
    private long chars;

    /** What removes a subscription from {@link #turns} and, unless it is muted, from {@link #patterns}. */
    private record Keys(
            RoundRobin.Node<Subscription> turn, @Nullable String pattern) {}

    SubscriptionIndex(int maxSubscriptions) {
        this.maxSubscriptions = maxSubscriptions;
        maxChars = Math.max(MIN_CHARS_IN_ALL, CHARS_EACH * maxSubscriptions);
    }

    int size() {
        return turns.size();
    }

    /** Throws a refusal if there is no room for it. */
    void add(Subscription subscription) {
        if (size() >= maxSubscriptions) {
            throw Refusal.tooMany(
                    "This replica has " + maxSubscriptions + " subscriptions, its shardwire.bus.max-subscriptions.");
        }
        String key = addPattern(subscription);
        byBusId.computeIfAbsent(subscription.busId, first -> new HashMap<>(2))
                .put(subscription, new Keys(turns.add(subscription), key));
    }

    void remove(Subscription subscription) {
        mute(subscription);
        Map<Subscription, Keys> onBus = onBus(subscription.busId);
        turns.remove(requireNonNull(onBus.remove(subscription)).turn);
        if (onBus.isEmpty()) {
            byBusId.remove(subscription.busId);
        }
    }

    /** From now on no message matches it. Call this before its path changes. */
    void mute(Subscription subscription) {
        onBus(subscription.busId).computeIfPresent(subscription, (same, keys) -> {
            if (keys.pattern != null) {
                patterns.remove(keys.pattern);
                chars -= charsOf(subscription);
            }
            return new Keys(keys.turn, null);
        });
    }

    /** Throws a refusal if there is no room for its present path. */
    void unmute(Subscription subscription) {
        onBus(subscription.busId).computeIfPresent(subscription, (same, keys) -> new Keys(keys.turn, addPattern(same)));
    }

    List<Subscription> matching(Envelope envelope) {
        return patterns.matching(envelope);
    }

    List<Subscription> of(String busId) {
        return List.copyOf(onBus(busId).keySet());
    }

    List<Subscription> nextInTurn(long count) {
        return turns.next(count);
    }

    List<Subscriber> subscribers() {
        return turns.all().stream().map(one -> one.subscriber).distinct().toList();
    }

    private Map<Subscription, Keys> onBus(String busId) {
        Map<Subscription, Keys> onBus = byBusId.get(busId);
        return onBus != null ? onBus : new HashMap<>();
    }

    private String addPattern(Subscription subscription) {
        if (chars + charsOf(subscription) > maxChars) {
            throw Refusal.tooMany("The paths, patterns and labels of this replica's subscriptions may have " + maxChars
                    + " characters in all. Use shorter ones, or another replica.");
        }
        chars += charsOf(subscription);
        return patterns.add(subscription.pattern, subscription.path(), subscription);
    }

    private static int charsOf(Subscription one) {
        return one.label.length() + one.pattern.length() + one.path().text().length();
    }
}
