package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.server.redis.Batcher;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.LogEntry;
import dev.shardwire.server.redis.LogPosition;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Which peers are hosted, and where. Redis has them all. This gateway remembers those that it has to do with, and keeps
 * that right by following each partition's log. Use it on the state loop.
 */
@Component
public final class HostingView {
    private static final Script FIND = Script.reading("gateway/redis/find.lua");
    private static final Script FOLLOW = Script.freeing("gateway/redis/follow.lua");

    /** Beside those that are connected here; about 15 MB. Past it, the least recent is read again when it is needed. */
    private static final int REMEMBERED_PEERS = 50_000;

    private static final int BATCH_PEERS = 500;

    /** @param hosted completes once the answer is remembered */
    private record Question(String peer, CompletableFuture<Boolean> hosted) {}

    private final Partitions partitions;
    private final LongSupplier redisMicros;
    private final List<Follower> followers;
    private final KnownPeers known = new KnownPeers(REMEMBERED_PEERS);
    private final InboxChanges inboxChanges = new InboxChanges();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Ruling>> rulingListeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Partition>> loadListeners = new CopyOnWriteArrayList<>();

    HostingView(Partitions partitions, StateLoop loop) {
        this.partitions = partitions;
        redisMicros = partitions.first().store()::nowMicros;
        followers = partitions.all().stream()
                .map(partition -> new Follower(partition, loop))
                .toList();
        followers.forEach(follower -> follower.partition.log().follow(follower));
    }

    /** From memory, which may lag; null if the peer is not remembered. */
    public @Nullable Hosting known(String peer) {
        return known.get(peer);
    }

    /** From memory, so false for a peer that is not remembered. */
    public boolean isHosted(String peer) {
        return throttleOf(peer) != null;
    }

    /** From memory; null if the peer is not hosted, or not remembered. */
    public @Nullable ThrottleMode throttleOf(String peer) {
        Hosting hosting = known.get(peer);
        return hosting == null ? null : hosting.throttle();
    }

    public Location locationOf(Hosting hosting) {
        return hosting.location(redisMicros);
    }

    /** From memory if it can be, and otherwise from Redis. */
    public CompletableFuture<Hosting> find(String peer) {
        Hosting hosting = known.get(peer);
        return hosting == null ? lookUp(peer) : CompletableFuture.completedFuture(hosting);
    }

    /** From Redis, so it shows every change that any gateway has acknowledged. It never throws. */
    public CompletableFuture<Hosting> lookUp(String peer) {
        CompletableFuture<Hosting> found = new CompletableFuture<>();
        List<CompletableFuture<Boolean>> answers = known.hold(peer).stream()
                .map(partition -> followers.get(partition).ask(peer))
                .toList();
        // The later candidates may be slow or away. An earlier one counts first: if a partition has lost the peer's
        // removal, two have it.
        CompletableFuture<Boolean> hosted = CompletableFuture.completedFuture(false);
        for (CompletableFuture<Boolean> next : answers) {
            hosted = hosted.thenCompose(earlier ->
                    earlier ? CompletableFuture.completedFuture(true) : next.exceptionally(failure -> false));
        }
        CompletableFuture<?> settled = hosted.thenAccept(isHosted -> {
            if (isHosted) {
                answer(found, peer);
            }
        });
        CompletableFuture<?> all = CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new));
        settled.thenCompose(done -> all).whenComplete((done, failure) -> {
            if (failure == null) {
                answer(found, peer);
            } else {
                found.completeExceptionally(Futures.causeOf(failure));
            }
            known.release(peer);
        });
        return found;
    }

    /** From its next look-up until the matching {@link #release}, the peer is always remembered. */
    public void hold(String peer) {
        known.hold(peer);
    }

    public void release(String peer) {
        known.release(peer);
    }

    /** The listener hears of each peer that may have been hosted, changed or removed, remembered or not. */
    public void onChange(Consumer<String> listener) {
        listeners.add(listener);
    }

    /** The listener hears of those made through any gateway. */
    public void onRuling(Consumer<Ruling> listener) {
        rulingListeners.add(listener);
    }

    /** The listener hears of each partition whose notices this gateway may have missed. */
    void onLoad(Consumer<Partition> listener) {
        loadListeners.add(listener);
    }

    /**
     * The partitions that may hold the peer, beginning with the one where it would be made.
     *
     * @throws Refusal if Redis has never answered
     */
    List<Partition> candidates(String peer) {
        List<Integer> numbers = known.placement().candidates(peer);
        if (numbers.isEmpty()) {
            throw unknown();
        }
        return numbers.stream().map(partitions.all()::get).toList();
    }

    /**
     * Makes a call in the partition that hosts the peer, by trying the candidates in turn.
     *
     * @param call completes with nothing, having done nothing, where the peer is not hosted
     * @return nothing if it is hosted nowhere; a failure only if a partition failed and no other has the peer
     */
    <T> CompletableFuture<Optional<T>> whereHosted(
            String peer, Function<Partition, CompletableFuture<Optional<T>>> call) {
        List<Partition> inTurn = new ArrayList<>(candidates(peer));
        Hosting likely = known.get(peer);
        if (likely != null) {
            inTurn.sort(Comparator.comparing(partition -> partition.number() != likely.partition()));
        }
        return firstFound(inTurn, call);
    }

    InboxChanges inboxChanges() {
        return inboxChanges;
    }

    private static <T> CompletableFuture<Optional<T>> firstFound(
            List<Partition> inTurn, Function<Partition, CompletableFuture<Optional<T>>> call) {
        CompletableFuture<Optional<T>> first = call.apply(inTurn.get(0));
        if (inTurn.size() == 1) {
            return first;
        }
        return first.exceptionally(failure -> Optional.empty())
                .thenCompose(found -> found.isPresent()
                        ? first
                        : firstFound(inTurn.subList(1, inTurn.size()), call)
                                .thenCompose(
                                        later -> later.isPresent() ? CompletableFuture.completedFuture(later) : first));
    }

    private void answer(CompletableFuture<Hosting> found, String peer) {
        Hosting hosting = known.get(peer);
        if (hosting != null) {
            found.complete(hosting);
        } else {
            found.completeExceptionally(unknown());
        }
    }

    private static Refusal unknown() {
        return Refusal.unavailable("This replica is not up to date with Redis. Try again shortly.");
    }

    private void announce(String peer) {
        listeners.forEach(listener -> listener.accept(peer));
        inboxChanges.announce(peer);
    }

    /** Learns of the peers in one partition. */
    private final class Follower implements Log.Listener {
        private final Partition partition;
        private final Batcher<Question> questions;

        Follower(Partition partition, StateLoop loop) {
            this.partition = partition;
            questions = new Batcher<>(loop, BATCH_PEERS, Integer.MAX_VALUE, question -> 0, this::askAll);
        }

        CompletableFuture<Boolean> ask(String peer) {
            Question question = new Question(peer, new CompletableFuture<>());
            try {
                questions.add(question);
            } catch (Refusal tooMany) {
                question.hosted.completeExceptionally(tooMany);
            }
            return question.hosted;
        }

        @Override
        public CompletableFuture<LogPosition> load() {
            known.place(new Placement(partitions.counts()));
            return partition.store().run(FOLLOW, List.of()).thenCompose(result -> {
                loadListeners.forEach(listener -> listener.accept(partition));
                known.forgetUnheld(partition.number()).forEach(HostingView.this::announce);
                return CompletableFuture.allOf(known.held(partition.number()).stream()
                                .map(peer -> ask(peer).thenRun(() -> announce(peer)))
                                .toArray(CompletableFuture<?>[]::new))
                        .thenApply(asked -> result.position());
            });
        }

        @Override
        public void entry(LogEntry entry) {
            Notice notice = Json.MAPPER.readValue(entry.payload(), Notice.class);
            Ruling ruling = notice.ruling();
            if (ruling != null) {
                rulingListeners.forEach(listener -> listener.accept(ruling));
            }
            if (notice.mailFor() != null) {
                notice.mailFor().forEach(inboxChanges::announce);
            }
            if (notice.peer() != null) {
                var position = new LogPosition(entry.epoch(), entry.sequence());
                known.learn(
                        notice.peer(),
                        partition.number(),
                        new KnownPeers.Fact(notice.throttle(), entry.millis(), position));
                announce(notice.peer());
            }
        }

        @Override
        public void stale() {
            // A long poll must learn of the outage now, not when its wait is over.
            wakeReaders();
        }

        @Override
        public void live() {
            wakeReaders();
        }

        private void wakeReaders() {
            inboxChanges.announceIf(peer -> known.placement().candidates(peer).contains(partition.number()));
        }

        private CompletableFuture<?> askAll(List<Question> batch) {
            List<String> peers = batch.stream().map(Question::peer).toList();
            return partition.store().run(FIND, peers).whenComplete((result, failure) -> {
                for (int i = 0; i < batch.size(); i++) {
                    if (failure == null) {
                        learn(batch.get(i), result.reply().get(i), result.position());
                    } else {
                        batch.get(i).hosted.completeExceptionally(failure);
                    }
                }
            });
        }

        private void learn(Question question, Reply reply, LogPosition position) {
            ThrottleMode throttle = reply.get(0).isNil()
                    ? null
                    : ThrottleMode.parse(reply.get(0).text());
            known.learn(
                    question.peer,
                    partition.number(),
                    new KnownPeers.Fact(throttle, reply.get(1).number(), position));
            question.hosted.complete(throttle != null);
        }
    }
}
