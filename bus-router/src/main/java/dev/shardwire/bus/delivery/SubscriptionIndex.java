package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.PatternIndex;
import dev.shardwire.wire.BusPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** This replica's subscriptions in one partition: by pattern, by bus, and in turn for a fresh cursor. */
final class SubscriptionIndex {
    private final SubscriptionLimit limit;
    private final PatternIndex<Subscription> patterns = new PatternIndex<>();
    private final RoundRobin<Subscription> turns = new RoundRobin<>();
    private final Map<String, Map<Subscription, Keys>> byBusId = new HashMap<>();

    /** What removes a subscription from {@link #turns} and from {@link #patterns}. */
    private record Keys(RoundRobin.Node<Subscription> turn, String pattern) {}

    SubscriptionIndex(SubscriptionLimit limit) {
        this.limit = limit;
    }

    int size() {
        return turns.size();
    }

    /** Throws a refusal if there is no room for it. */
    void add(Subscription subscription) {
        limit.count(1, charsOf(subscription));
        String key = patterns.add(subscription.pattern, subscription.path(), subscription);
        byBusId.computeIfAbsent(subscription.busId, first -> new HashMap<>(2))
                .put(subscription, new Keys(turns.add(subscription), key));
    }

    void remove(Subscription subscription) {
        Map<Subscription, Keys> onBus = onBus(subscription.busId);
        Keys keys = requireNonNull(onBus.remove(subscription));
        turns.remove(keys.turn);
        patterns.remove(keys.pattern);
        limit.count(-1, -charsOf(subscription));
        if (onBus.isEmpty()) {
            byBusId.remove(subscription.busId);
        }
    }

    /** Call it just before the subscription takes the new path. Throws a refusal if there is no room for that. */
    void move(Subscription subscription, BusPath newPath) {
        limit.count(0, newPath.text().length() - subscription.path().text().length());
        onBus(subscription.busId).computeIfPresent(subscription, (same, keys) -> {
            patterns.remove(keys.pattern);
            return new Keys(keys.turn, patterns.add(subscription.pattern, newPath, subscription));
        });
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

    List<Subscription> all() {
        return turns.all();
    }

    List<Subscriber> subscribers() {
        return all().stream().map(one -> one.subscriber).distinct().toList();
    }

    private Map<Subscription, Keys> onBus(String busId) {
        return byBusId.getOrDefault(busId, Map.of());
    }

    private static int charsOf(Subscription one) {
        return one.label.length() + one.pattern.length() + one.path().text().length();
    }
}
