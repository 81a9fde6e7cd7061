package dev.shardwire.bus.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.bus.commit.CommitLog;
import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.Producer;
import dev.shardwire.bus.commit.Write;
import dev.shardwire.bus.delivery.History;
import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.log.ArrivalData;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Decoder;
import dev.shardwire.bus.log.Encoder;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedChange;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.bus.retained.RetainedTopics;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.Traffic;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.LogEntry;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.Store;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The router's calls to one partition in Redis. */
public final class RedisCommitLog implements CommitLog, History.Source {
    private static final Script LOAD = Script.reading("bus/redis/load.lua");
    private static final Script TRACE = Script.reading("bus/redis/trace.lua");
    private static final Script LANDED = Script.reading("bus/redis/landed.lua");
    private static final Script PRODUCER = Script.writing(Script.QUOTA, "bus/redis/producer.lua");
    private static final int READ_BYTES = 512 * 1024;

    private final Partition partition;
    private final Store store;
    private final Log log;
    private final Shared shared;
    private final RootClaims rootClaims;
    private final ArrivalData arrivalData;
    private final String replicaName = UUID.randomUUID().toString();

    private @Nullable Write writing;
    private byte[] writingAs = {};

    RedisCommitLog(Partition partition, Shared shared, Supplier<Traffic> traffic) {
        this.partition = partition;
        this.shared = shared;
        store = partition.store();
        log = partition.log();
        rootClaims = new RootClaims(partition, shared.loop());
        arrivalData = new ArrivalData(traffic, this::landed, shared.replayedData());
    }

    public RootClaims rootClaims() {
        return rootClaims;
    }

    /** For the entry that is applied next. */
    NumberedBatch nextBatch(LogEntry stored) {
        byte[] payload = stored.payload();
        // The entry that this replica wrote last needs no decoding.
        boolean isOwn = writing != null && Arrays.equals(payload, writingAs);
        return numbered(
                stored.epoch(), stored, isOwn ? requireNonNull(writing).batch() : arrivalData.decodeNext(payload));
    }

    ArrivalData arrivalData() {
        return arrivalData;
    }

    @Override
    public long nowMicros() {
        return store.nowMicros();
    }

    @Override
    public CompletableFuture<CommitResult> commit(Write write, long plannedOnEntry) {
        writing = write;
        writingAs = write.batch().isEmpty() ? new byte[0] : Encoder.batch(write.batch());
        List<Object> arguments =
                CommitScript.arguments(write, writingAs, plannedOnEntry, shared.settings(), partition, replicaName);
        return log.write(CommitScript.scriptFor(write), arguments)
                .thenApply(result -> noted(write, CommitScript.result(result)))
                .exceptionallyCompose(failure -> failure.getCause() instanceof Refusal refusal && Store.isFull(refusal)
                        ? CompletableFuture.completedFuture(new CommitResult.Full(refusal))
                        : CompletableFuture.failedFuture(failure));
    }

    @Override
    public CompletableFuture<History.Chunk> read(long firstEntry) {
        return log.read(firstEntry - 1, READ_BYTES)
                .thenCompose(read -> chunk(read.next() - read.entries().size() + 1, read.entries()));
    }

    @Override
    public void after(Duration delay, Runnable task) {
        if (delay.isZero()) {
            shared.loop().execute(task);
        } else {
            shared.loop().eventLoop().schedule(task, delay.toNanos(), NANOSECONDS);
        }
    }

    CompletableFuture<State> load() {
        return store.run(LOAD, List.of()).thenApply(RedisCommitLog::stateOf);
    }

    /** Takes a producer over from whichever socket had it. A new one counts against the owner's share. */
    public CompletableFuture<Producer> claim(String producer, String owner) {
        String token = UUID.randomUUID().toString();
        // A producer has a record in every partition.
        int most = Math.max(1, shared.settings().maxKeys() / shared.partitions());
        return store.run(PRODUCER, List.of(producer, token, owner, most)).thenApply(result -> {
            if (result.reply().isNil()) {
                throw Refusal.tooMany(
                        "This sender has used up its share of new producers for these minutes (shardwire.bus.max-keys). Use one again.");
            }
            return new Producer(producer, token, result.reply().text());
        });
    }

    /** A simulated message, in transit or landed, without its data. */
    public CompletableFuture<Optional<SimulatedMessage>> simulatedMessage(String messageId) {
        return store.run(TRACE, List.of(messageId))
                .thenApply(result -> Optional.of(result.reply())
                        .filter(stored -> !stored.isNil())
                        .map(stored -> Decoder.simulatedMessage(messageId, stored.bytes(), new byte[0])));
    }

    private CommitResult noted(Write write, CommitResult result) {
        if (result instanceof CommitResult.Committed) {
            shared.meters().written(write.batch().messages().size());
        } else if (result instanceof CommitResult.ClaimLost lost) {
            rootClaims.lost(lost.claim());
        }
        return result;
    }

    private CompletableFuture<History.Chunk> chunk(long firstEntry, List<LogEntry> stored) {
        Epoch epoch = log.position().epoch();
        List<byte[]> payloads = stored.stream().map(LogEntry::payload).toList();
        return arrivalData.decode(payloads).thenApply(decoded -> {
            List<NumberedBatch> batches = new ArrayList<>();
            for (Batch batch : decoded.batches()) {
                batches.add(numbered(epoch, stored.get(decoded.trimmed() + batches.size()), batch));
            }
            return new History.Chunk(firstEntry + decoded.trimmed(), batches);
        });
    }

    private CompletableFuture<Map<String, byte[]>> landed(List<String> messageIds) {
        return store.run(LANDED, messageIds).thenApply(result -> {
            Map<String, byte[]> kept = new HashMap<>();
            for (int i = 0; i < messageIds.size(); i++) {
                Reply data = result.reply().get(i);
                if (!data.isNil()) {
                    kept.put(messageIds.get(i), data.bytes());
                }
            }
            return kept;
        });
    }

    private static NumberedBatch numbered(Epoch epoch, LogEntry stored, Batch batch) {
        batch.completeNotices(Cursor.idPrefix(stored.epoch(), stored.sequence()));
        return new NumberedBatch(
                epoch, stored.epoch(), stored.sequence(), batch, stored.payload().length + batch.arrivalBytes());
    }

    private static State stateOf(Result loaded) {
        Reply reply = loaded.reply();
        List<BusState> buses = reply.get(2).list().stream()
                .map(bus -> Decoder.bus(bus.bytes()))
                .toList();
        Map<String, Long> placedAt = new HashMap<>();
        Reply placed = reply.get(3);
        placed.forEachField((id, entry) -> placedAt.put(id, entry.number()));
        Forest forest = Forest.restore(
                buses, id -> placedAt.getOrDefault(id, 1L), reply.get(1).number());
        reply.get(7).list().forEach(world -> forest.set(Decoder.world(world.bytes())));
        Traffic traffic = new Traffic(forest);
        reply.get(8).forEachField((world, started) -> traffic.count(world, started.number()));
        for (Reply flight : reply.get(4).list()) {
            traffic.add(Decoder.simulatedMessage(
                    flight.get(0).text(), flight.get(1).bytes(), flight.get(2).bytes()));
        }
        var retained = new RetainedTopics(forest, reply.get(1).number());
        reply.get(5)
                .forEachField((topic, top) ->
                        retained.apply(new RetainedChange(RetainedTopic.parse(topic), new Reach(top.text()))));
        var state = new State(
                loaded.position().epoch(),
                reply.get(0).number(),
                loaded.position().sequence(),
                forest,
                traffic,
                retained);
        reply.get(6).list().forEach(queue -> state.queues().open(WorkQueue.parse(queue.text())));
        return state;
    }
}
