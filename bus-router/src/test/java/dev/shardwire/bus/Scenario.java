package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.bus.api.JsonEncoder;
import dev.shardwire.bus.commit.CommitLog;
import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.Committer;
import dev.shardwire.bus.commit.Dropped;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.QueueEdit;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.commit.Write;
import dev.shardwire.bus.delivery.Dispatcher;
import dev.shardwire.bus.delivery.History;
import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.delivery.RetainedRead;
import dev.shardwire.bus.delivery.SubscriptionLimit;
import dev.shardwire.bus.log.ArrivalData;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Decoder;
import dev.shardwire.bus.log.Encoder;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.retained.RetainedTopics;
import dev.shardwire.bus.simulation.ClockEdit;
import dev.shardwire.bus.simulation.Progress;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.bus.simulation.Traffic;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.TopologyEdit;
import dev.shardwire.bus.topology.WorldState;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real rule classes and codec on a log in memory, with a clock that the test moves. */
public final class Scenario implements CommitLog, History.Source {
    private static final Epoch EPOCH = Epoch.of(1, 1);
    private static final Submission.Author ANYONE = new Submission.Author("", Grant.EVERYTHING);

    private record Timer(long atMicros, long order, Runnable task) {}

    private record Landed(byte[] data, long entry) {}

    private final Queue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::atMicros).thenComparingLong(Timer::order));
    private final List<byte[]> log = new ArrayList<>();
    private final List<Dropped> drops = new ArrayList<>();
    private final SubscriptionLimit limit = new SubscriptionLimit(20_000);
    private final Pool unwritten;
    private final Dispatcher dispatcher;
    private final JsonEncoder encoder = new JsonEncoder();
    private final Committer committer;
    private final Queue<CommitResult> results = new ArrayDeque<>();
    private final MemoryBudget budget = new MemoryBudget(0, pool -> {});
    private final Pool writes = budget.pool("writes", 32 << 20);
    private final Pool replayedData = budget.pool("replayed-data", 1 << 24);
    private final ArrivalData arrivalData =
            new ArrivalData(() -> dispatcher().state().traffic(), this::fetch, replayedData);
    private final Map<String, Landed> landed = new HashMap<>();
    private final List<Long> fetches = new ArrayList<>();
    private Runnable beforeFetch = () -> {};
    private long nowMicros;
    private long timersSet;
    private boolean losesNextCommit;
    private int trimmed;
    private int reads;

    Scenario(String... paths) {
        this(1 << 24, paths);
    }

    public Scenario(long maxUnwrittenBytes, String... paths) {
        unwritten = new MemoryBudget(0, pool -> {}).pool("unwritten", maxUnwrittenBytes);
        // Little fits in memory, so that replays read both from there and from the log.
        dispatcher = new Dispatcher(
                new History(this, Duration.ofHours(1), 4096),
                new RetainedRead.Access(new NothingRetained(), unwritten),
                unwritten,
                limit,
                1 << 20);
        committer = new Committer(
                this,
                dispatcher::state,
                new Committer.Bounds(
                        64,
                        2000,
                        new SimulationPlan.Bounds(Duration.ofMinutes(10), 1 << 24, () -> 0),
                        new QueueEdit.Bounds(100, 10, Stream::empty),
                        new Neighbours()),
                writes,
                drops::add);
        Forest forest = new Forest();
        dispatcher.load(new State(EPOCH, 1, 0, forest, new Traffic(forest), new RetainedTopics(forest, 0)));
        Stream.of(paths).forEach(path -> create(path, LinkSettings.UNLIMITED));
    }

    static BusRef ref(String bus) {
        return BusRef.parse("bus", bus, Limits.DEFAULT);
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    /** Every bus, parents first. */
    static List<Bus> all(Forest forest) {
        return forest.tops(Grant.EVERYTHING).stream()
                .flatMap(root -> root.subtree().stream())
                .toList();
    }

    public JsonEncoder encoder() {
        return encoder;
    }

    public Pool unwritten() {
        return unwritten;
    }

    Forest forest() {
        return dispatcher.state().forest();
    }

    public Bus bus(String bus) {
        return forest().require(ref(bus), Grant.EVERYTHING);
    }

    List<String> paths() {
        return all(forest()).stream().map(bus -> bus.path().text()).toList();
    }

    int subscriptions() {
        return limit.subscriptions();
    }

    List<Dropped> drops() {
        return drops;
    }

    /** How often the log was read for what memory did not hold. */
    public int reads() {
        return reads;
    }

    Committer committer() {
        return committer;
    }

    Pool writes() {
        return writes;
    }

    Pool replayedData() {
        return replayedData;
    }

    ArrivalData arrivalData() {
        return arrivalData;
    }

    List<byte[]> log() {
        return log;
    }

    /** How many bytes of landed messages each fetch brought. */
    List<Long> fetches() {
        return fetches;
    }

    void beforeFetch(Runnable meanwhile) {
        beforeFetch = meanwhile;
    }

    Scenario create(String path, double bandwidth) {
        await(committer.create(new PendingWrites(null), new BusPath(path), null, LinkSettings.of(bandwidth)));
        return this;
    }

    Scenario put(String world, Map<BusPath, LinkSettings> links) {
        edit(edit -> edit.put(world, links, Grant.EVERYTHING));
        return this;
    }

    /** Takes effect once the clock is advanced. */
    CompletableFuture<?> relink(String bus, LinkSettings link) {
        return committer.edit(
                new PendingWrites(null), List.of(), edit -> edit.update(ref(bus), null, old -> link, Grant.EVERYTHING));
    }

    /** Takes effect once the clock is advanced. */
    CompletableFuture<WorldState> submitToWorld(String world, BiFunction<ClockEdit, WorldState, WorldState> change) {
        return committer.edit(
                new PendingWrites(null),
                List.of(),
                edit -> edit.updateWorld(
                        world,
                        old -> change.apply(new ClockEdit(dispatcher.state().traffic(), nowMicros), old),
                        Grant.EVERYTHING));
    }

    Scenario editWorld(String world, BiFunction<ClockEdit, WorldState, WorldState> change) {
        await(submitToWorld(world, change));
        return this;
    }

    Scenario setSpeed(String world, double speed) {
        return editWorld(world, (rules, old) -> rules.withSpeed(old, speed));
    }

    void advanceTo(String world, double millis) {
        editWorld(world, (rules, old) -> rules.advanceTo(old, Math.round(millis * 1000)));
    }

    /** All that the log holds, in order. */
    List<LoggedMessage> logged() {
        return log.stream()
                .flatMap(entry -> Decoder.batch(entry, (id, length) -> landedOrInTransit(id)).messages().stream())
                .toList();
    }

    private byte[] landedOrInTransit(String id) {
        return landed.containsKey(id)
                ? landed.get(id).data()
                : dispatcher.state().traffic().message(id).data();
    }

    Scenario createIn(String world, String path) {
        await(committer.create(new PendingWrites(null), new BusPath(path), world, LinkSettings.PERFECT));
        return this;
    }

    void attach(String a, String b) {
        edit(edit -> edit.attach(ref(a), ref(b), false, Grant.EVERYTHING));
    }

    void detach(String bus) {
        edit(edit -> edit.detach(ref(bus), null, Grant.EVERYTHING));
    }

    void rename(String bus, String name) {
        edit(edit -> edit.update(ref(bus), name, link -> link, Grant.EVERYTHING));
    }

    void remove(String bus) {
        edit(edit -> edit.remove(edit.removable(ref(bus), true, Grant.EVERYTHING)));
    }

    String publish(String bus, String within, String topic, double size) {
        Publish.Address address = new Publish.Address(ref(bus), within == null ? null : ref(within), topic);
        return await(submit(
                new PendingWrites(null), List.of(new Publish(address, RawJson.NULL.bytes(), size, null, "", 0))));
    }

    public String publish(String bus, String topic, RawJson data) {
        Publish.Address address = new Publish.Address(ref(bus), null, topic);
        return await(submit(new PendingWrites(null), List.of(new Publish(address, data.bytes(), 0, null, "", 0))));
    }

    /** Publishes a message on each topic, all in one log entry, and returns their ids. */
    public List<String> publishTogether(String bus, List<String> topics, RawJson data) {
        List<Publish> publishes = topics.stream()
                .map(topic -> new Publish(new Publish.Address(ref(bus), null, topic), data.bytes(), 0, null, "", 0))
                .toList();
        return await(committer.publish(publishes, ANYONE, new PendingWrites(null)));
    }

    /** The next commits get these results, and append nothing. */
    void turnDown(CommitResult... next) {
        results.addAll(List.of(next));
    }

    /** As when Redis is away. */
    void loseNextCommit() {
        losesNextCommit = true;
    }

    /** Takes effect once the clock is advanced. */
    CompletableFuture<String> submit(PendingWrites socket, List<Publish> publishes) {
        CompletableFuture<String> id = new CompletableFuture<>();
        committer.publish(publishes, ANYONE, socket).whenComplete((ids, refusal) -> {
            if (refusal == null) {
                id.complete(ids.get(0));
            } else {
                id.completeExceptionally(refusal);
            }
        });
        return id;
    }

    public void advance(Duration time) {
        long until = nowMicros + time.toNanos() / 1000;
        while (!timers.isEmpty() && timers.element().atMicros() <= until) {
            Timer timer = timers.remove();
            nowMicros = Math.max(nowMicros, timer.atMicros());
            timer.task().run();
        }
        nowMicros = until;
    }

    /** Time passes with no router running. */
    void standStill(Duration time) {
        nowMicros += time.toNanos() / 1000;
    }

    public void trimAllBut(int entries) {
        trimmed = log.size() - entries;
    }

    @Override
    public long nowMicros() {
        return nowMicros;
    }

    @Override
    public CompletableFuture<CommitResult> commit(Write write, long plannedOnEntry) {
        CompletableFuture<CommitResult> result = new CompletableFuture<>();
        byte[] entry = Encoder.batch(write.batch());
        after(Duration.ZERO, () -> {
            if (losesNextCommit) {
                losesNextCommit = false;
                result.completeExceptionally(Refusal.unavailable("Redis is away."));
                return;
            }
            if (!results.isEmpty()) {
                result.complete(results.remove());
                return;
            }
            if (!write.batch().isEmpty()) {
                log.add(entry);
                Batch next = arrivalData.decodeNext(entry);
                next.progress().stream()
                        .filter(Progress::landed)
                        .map(Progress::messageId)
                        .forEach(id -> landed.put(
                                id,
                                new Landed(
                                        dispatcher.state().traffic().message(id).data(), log.size())));
                dispatcher.apply(numbered(log.size(), next), entry.length + arrivalData.landingBytes(next));
                committer.stateChanged();
            }
            result.complete(new CommitResult.Committed(log.size()));
        });
        return result;
    }

    @Override
    public CompletableFuture<History.Chunk> read(long firstEntry) {
        reads++;
        long first = Math.max(firstEntry, trimmed + 1L);
        List<byte[]> payloads = List.copyOf(log.subList((int) first - 1, (int) Math.min(first + 2, log.size())));
        CompletableFuture<List<byte[]>> read = new CompletableFuture<>();
        after(Duration.ZERO, () -> read.complete(payloads));
        return read.thenCompose(arrivalData::decode).thenApply(decoded -> {
            List<NumberedBatch> batches = new ArrayList<>();
            decoded.batches()
                    .forEach(entry -> batches.add(numbered(first + decoded.trimmed() + batches.size(), entry)));
            return new History.Chunk(first + decoded.trimmed(), batches);
        });
    }

    @Override
    public void after(Duration delay, Runnable task) {
        timers.add(new Timer(nowMicros + delay.toNanos() / 1000, timersSet++, task));
    }

    private NumberedBatch numbered(long number, Batch entry) {
        return new NumberedBatch(EPOCH, EPOCH, number, entry, log.get((int) number - 1).length + entry.arrivalBytes());
    }

    private CompletableFuture<Map<String, byte[]>> fetch(List<String> messageIds) {
        beforeFetch.run();
        Map<String, byte[]> kept = messageIds.stream()
                .filter(id -> landed.get(id).entry() > trimmed)
                .collect(Collectors.toMap(id -> id, id -> landed.get(id).data().clone()));
        fetches.add(kept.values().stream().mapToLong(data -> data.length).sum());
        return CompletableFuture.completedFuture(kept);
    }

    private void edit(Function<TopologyEdit, Object> planner) {
        await(committer.edit(new PendingWrites(null), List.of(), planner));
    }

    private <T> T await(CompletableFuture<T> answer) {
        advance(Duration.ZERO);
        assertThat(answer).isDone();
        Throwable refusal = answer.handle((value, failure) -> failure).join();
        if (refusal != null) {
            throw (Refusal) refusal;
        }
        return answer.join();
    }
}
