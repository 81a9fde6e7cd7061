package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.Refresher;
import dev.shardwire.server.redis.Batcher;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Futures;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** Reads peers' standings, and keeps those current that somebody follows. Use it on the state loop. */
@Component
public final class Standings {
    private static final Script READ = Script.reading("gateway/redis/standing.lua");
    private static final int BATCH_PEERS = 500;

    private record Question(String peer, CompletableFuture<Reply> answer) {}

    private final HostingView view;
    private final StateLoop loop;
    private final List<Batcher<Question>> questions;
    private final Map<String, Set<Following>> followed = new HashMap<>();

    Standings(HostingView view, Partitions partitions, StateLoop loop) {
        this.view = view;
        this.loop = loop;
        questions = partitions.all().stream()
                .map(partition -> new Batcher<Question>(
                        loop, BATCH_PEERS, Integer.MAX_VALUE, question -> 0, batch -> askAll(partition, batch)))
                .toList();
        view.onRuling(ruling -> refresh(ruling.peer()));
        view.onLoad(partition -> List.copyOf(followed.keySet()).stream()
                .filter(peer -> view.candidates(peer).contains(partition))
                .forEach(this::refresh));
    }

    /** It shows every change that any gateway has acknowledged. */
    public CompletableFuture<Standing> read(String peer) {
        return Futures.<Reply>all(view.candidates(peer).stream().map(partition -> {
                    var question = new Question(peer, new CompletableFuture<>());
                    questions.get(partition.number()).add(question);
                    return question.answer;
                }))
                .thenApply(replies -> Standing.read(peer, replies));
    }

    /** The listener gets the standing after each {@link Following#refresh}, and whenever it may have changed. */
    public Following follow(String peer, Consumer<Standing> listener) {
        var following = new Following(peer, listener);
        followed.computeIfAbsent(peer, first -> new HashSet<>(2)).add(following);
        return following;
    }

    private void refresh(String peer) {
        List.copyOf(followed.getOrDefault(peer, Set.of())).forEach(Following::refresh);
    }

    private static CompletableFuture<?> askAll(Partition partition, List<Question> batch) {
        CompletableFuture<Result> result =
                partition.store().run(READ, batch.stream().map(Question::peer).toList());
        for (int i = 0; i < batch.size(); i++) {
            int index = i;
            Futures.relay(result.thenApply(read -> read.reply().get(index)), batch.get(i).answer);
        }
        return result;
    }

    public final class Following {
        private final String peer;
        private final Refresher reading;

        private Following(String peer, Consumer<Standing> listener) {
            this.peer = peer;
            reading = new Refresher(() -> read(peer).thenAccept(listener), loop);
        }

        public CompletableFuture<Void> refresh() {
            return reading.refresh();
        }

        public void stop() {
            reading.stop();
            followed.computeIfPresent(peer, (unused, all) -> {
                all.remove(this);
                return all.isEmpty() ? null : all;
            });
        }
    }
}
