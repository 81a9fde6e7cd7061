package dev.shardwire.gateway.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.delivery.Claims;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * What became of each sender's recent keys and numbers. They are in Redis because a repeat may come after both the
 * sender and the target have moved to other gateways. They lie in the target's partition, where an inbox takes them
 * in one step with the message. Use it on the state loop.
 */
@Component
public final class RedisClaims implements Claims {
    private static final Script CLAIM = Script.writing(Repeats.withOnce("gateway/redis/claim.lua"));
    private static final Script SETTLE = Script.freeing(Repeats.withOnce("gateway/redis/settle.lua"));
    private static final int RETRY_MILLIS = 250;

    /** Past so many messages a claim is left to expire, and its repeats get {@code link-lost} until then. */
    private static final int MAX_RETRYING = 10_000;

    private final String namePrefix = UUID.randomUUID() + "-";
    private final Partitions partitions;
    private final HostingView view;
    private final StateLoop loop;
    private final Repeats repeats;
    private long lastNumber;
    private int retrying;

    RedisClaims(Partitions partitions, HostingView view, StateLoop loop, Repeats repeats) {
        this.partitions = partitions;
        this.view = view;
        this.loop = loop;
        this.repeats = repeats;
    }

    /** The outcome that this message gets if it is a repeat. */
    public CompletableFuture<Optional<Outcome>> peek(PeerMessage message) {
        return locationOf(message)
                .thenCompose(location -> {
                    List<Integer> asked = new ArrayList<>(location.earlier());
                    asked.add(location.partition());
                    return repeats.repeatsIn(asked, List.of(message));
                })
                .thenApply(verdicts ->
                        Optional.ofNullable(verdicts.get(message.id())).map(Repeats::outcomeOf));
    }

    @Override
    public CompletableFuture<Claim> claim(List<PeerMessage> messages) {
        return locationOf(messages.get(0)).thenCompose(location -> {
            Store store = partitions.all().get(location.partition()).store();
            return repeats.firstArguments(location, messages)
                    .thenCompose(arguments -> claim(store, arguments, messages));
        });
    }

    private CompletableFuture<Claim> claim(Store store, List<Object> arguments, List<PeerMessage> messages) {
        String name = namePrefix + ++lastNumber;
        List<List<Object>> fields = messages.stream().map(Repeats::fieldsOf).toList();
        List<String> keylessSessions =
                messages.stream().map(RedisClaims::keylessSessionOf).toList();
        arguments.add(name);
        fields.forEach(arguments::addAll);
        boolean reachesRedis = store.isUp();
        return store.run(CLAIM, arguments)
                .whenComplete((result, failure) -> {
                    if (failure != null && reachesRedis) {
                        // The script may have run all the same.
                        settle(store, name, fields, index -> "unsent");
                    }
                })
                .thenApply(result -> new Taken(this, store, name, fields, keylessSessions, result.reply()));
    }

    private static String keylessSessionOf(PeerMessage message) {
        Sequence sequence = message.envelope().sequence();
        return sequence == null || message.envelope().key() != null ? "" : sequence.session();
    }

    private CompletableFuture<Location> locationOf(PeerMessage message) {
        return view.find(message.envelope().target()).thenApply(view::locationOf);
    }

    private CompletableFuture<?> settle(
            Store store, String name, List<List<Object>> fields, IntFunction<String> outcomeAt) {
        List<Object> arguments = repeats.firstArguments();
        arguments.add(name);
        for (int i = 0; i < fields.size(); i++) {
            arguments.addAll(fields.get(i));
            arguments.add(outcomeAt.apply(i));
        }
        return runUntilDone(store, arguments, fields.size());
    }

    /** Completes after the first attempt, and keeps trying if that failed. */
    private CompletableFuture<?> runUntilDone(Store store, List<Object> arguments, int messageCount) {
        return store.run(SETTLE, arguments).handle((result, failure) -> {
            if (failure != null && retrying < MAX_RETRYING) {
                retrying += messageCount;
                Runnable retry = () -> {
                    retrying -= messageCount;
                    runUntilDone(store, arguments, messageCount);
                };
                loop.eventLoop().schedule(retry, RETRY_MILLIS, MILLISECONDS);
            }
            return failure == null;
        });
    }

    /** @param keylessSessions for each message, its session; empty if it has none, or has a key */
    private record Taken(
            RedisClaims claims,
            Store store,
            String name,
            List<List<Object>> fields,
            List<String> keylessSessions,
            Reply verdicts)
            implements Claim {
        @Override
        public @Nullable Outcome verdict(int index) {
            return isClaimed(index)
                    ? null
                    : Repeats.outcomeOf(verdicts.get(index).text());
        }

        @Override
        public CompletableFuture<?> settle(List<Outcome> outcomes) {
            IntFunction<String> wordAt = index -> isClaimed(index) ? wordFor(outcomes.get(index)) : "unsent";
            List<Integer> telling = IntStream.range(0, fields.size())
                    .filter(index -> !isImpliedByNext(index, wordAt))
                    .boxed()
                    .toList();
            return claims.settle(
                    store, name, telling.stream().map(fields::get).toList(), at -> wordAt.apply(telling.get(at)));
        }

        /** Redis keeps only a session's last number, so of those that were delivered in a row it needs only the last. */
        private boolean isImpliedByNext(int index, IntFunction<String> wordAt) {
            String session = keylessSessions.get(index);
            return !session.isEmpty()
                    && index + 1 < fields.size()
                    && session.equals(keylessSessions.get(index + 1))
                    && wordAt.apply(index).equals("delivered")
                    && wordAt.apply(index + 1).equals("delivered");
        }

        private boolean isClaimed(int index) {
            return verdicts.get(index).text().equals("claimed");
        }

        private static String wordFor(Outcome outcome) {
            if (outcome instanceof Outcome.Delivered) {
                return "delivered";
            }
            return outcome.wasCutOff() ? "cut-off" : "unsent";
        }
    }
}
