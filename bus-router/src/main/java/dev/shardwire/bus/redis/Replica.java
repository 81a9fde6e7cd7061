package dev.shardwire.bus.redis;

import dev.shardwire.bus.BusSettings;
import dev.shardwire.bus.commit.Committer;
import dev.shardwire.bus.commit.QueueEdit;
import dev.shardwire.bus.delivery.Dispatcher;
import dev.shardwire.bus.delivery.History;
import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.delivery.RetainedRead;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.NewRoot;
import dev.shardwire.bus.topology.OtherPartitions;
import dev.shardwire.bus.worker.Members;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.LogEntry;
import dev.shardwire.server.redis.LogPosition;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.PubSub;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.socket.ServiceClock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** This router's copy of one partition: the rules, joined to the log in Redis. Use it on the state loop only. */
public final class Replica {
    /** Long enough for a new epoch or a reconnect to pass unnoticed. */
    private static final Duration STALE_NOTICE = Duration.ofSeconds(1);

    private static final Duration KEEP_REPLAYED_DATA = Duration.ofSeconds(10);
    private static final Duration MEASURE_BACKLOG = Duration.ofMillis(500);

    /** For the newest entries of all logs. Under load every garbage collection copies all of this. */
    private static final long RECENT_BYTES = 6 << 20;

    private static final long MIN_RECENT_BYTES = 1 << 20;

    private final Partition partition;
    private final Replicas replicas;
    private final RedisCommitLog redis;
    private final Dispatcher dispatcher;
    private final Committer committer;
    private final Relay relay;
    private final BusMeters meters;
    private final RedisQueues queues;
    private final Members members;

    Replica(Partition partition, Replicas replicas, Shared shared) {
        this.partition = partition;
        this.replicas = replicas;
        meters = shared.meters();
        BusSettings settings = shared.settings();
        redis = new RedisCommitLog(partition, shared, () -> state().traffic());
        long logBytes = settings.maxLogSize().toBytes() / shared.partitions();
        long recentBytes = Math.min(logBytes, Math.max(MIN_RECENT_BYTES, RECENT_BYTES / shared.partitions()));
        dispatcher = new Dispatcher(
                new History(redis, settings.maxLogAge(), recentBytes),
                new RetainedRead.Access(new RedisRetained(partition), shared.retainedReads()),
                shared.unwritten(),
                shared.subscriptions(),
                logBytes);
        relay = new Relay(new Relaying(), shared.relays());
        var others = new Others();
        var simulation = new SimulationPlan.Bounds(
                settings.maxBacklog(), settings.maxInTransitSize().toBytes(), others::bytesInTransit);
        var queueBounds = new QueueEdit.Bounds(
                settings.maxQueues(),
                settings.maxQueuesPerSubject(),
                () -> others.states().map(State::queues));
        committer = new Committer(
                redis,
                dispatcher::state,
                new Committer.Bounds(settings.maxDepth(), settings.maxBuses(), simulation, queueBounds, others),
                shared.writes(),
                dropped -> shared.drops().record(dropped.reason(), dropped.id()));
        queues = new RedisQueues(partition, shared);
        members = new Members(
                queues,
                dispatcher::state,
                new Members.Means(
                        shared.loop().eventLoop(), ServiceClock::nowMs, shared.heldJobs(), shared.subscriptions()));
    }

    /** Of its partition. */
    public int number() {
        return partition.number();
    }

    public boolean isLive() {
        return partition.log().isLive();
    }

    /**
     * As far as this router has heard.
     *
     * @throws Refusal if it has not reached the partition yet
     */
    public State state() {
        return dispatcher.state();
    }

    /** False also if this router has not reached the partition yet. */
    public boolean has(Predicate<Forest> test) {
        return dispatcher.hasState() && test.test(state().forest());
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    public Committer committer() {
        return committer;
    }

    public RedisQueues queues() {
        return queues;
    }

    public Members members() {
        return members;
    }

    public Relay relay() {
        return relay;
    }

    public RedisCommitLog redis() {
        return redis;
    }

    /** The state, once it holds all that any replica had acknowledged at the time of the call. */
    public CompletableFuture<State> current() {
        return partition.log().catchUp().thenApply(position -> state());
    }

    void start(StateLoop loop, Duration cursorInterval) {
        loop.every(cursorInterval, () -> dispatcher.tidy(redis.nowMicros()));
        loop.every(MEASURE_BACKLOG, this::measureBacklog);
        loop.every(KEEP_REPLAYED_DATA, redis.arrivalData()::tidy);
        loop.every(RedisQueues.LEASE.dividedBy(5), members::renew);
        loop.every(QueueSweeper.INTERVAL, new QueueSweeper(queues, committer)::sweepIfDue);
        relay.start();
        partition.log().follow(new Following());
    }

    private void measureBacklog() {
        if (dispatcher.hasState()) {
            meters.noteBacklog(number(), state().traffic().longestBacklogMicros(redis.nowMicros()));
        }
    }

    private void stateChanged() {
        committer.stateChanged();
        meters.note(number(), state());
    }

    private final class Others implements OtherPartitions {
        @Override
        public List<Forest> forests() {
            return states().map(State::forest).toList();
        }

        @Override
        public Optional<String> claimOn(NewRoot root) {
            return replicas.isPartitioned() ? Optional.of(redis.rootClaims().confirmedOn(root)) : Optional.empty();
        }

        long bytesInTransit() {
            return states().mapToLong(state -> state.traffic().bytes()).sum();
        }

        private Stream<State> states() {
            return replicas.otherThan(Replica.this)
                    .filter(other -> other.dispatcher.hasState())
                    .map(Replica::state);
        }
    }

    private final class Relaying implements Relay.Host {
        @Override
        public Committer committer() {
            return committer;
        }

        @Override
        public Dispatcher dispatcher() {
            return dispatcher;
        }

        @Override
        public boolean isLive() {
            return Replica.this.isLive();
        }

        @Override
        public CompletableFuture<State> current() {
            return Replica.this.current();
        }

        @Override
        public long nowMicros() {
            return redis.nowMicros();
        }

        @Override
        public PubSub openChannels(PubSub.Listener listener) {
            return partition.store().openChannels(listener);
        }
    }

    private final class Following implements Log.Listener {
        private long outages;

        @Override
        public CompletableFuture<LogPosition> load() {
            return redis.load().thenApply(state -> {
                dispatcher.load(state);
                relay.loaded();
                stateChanged();
                return new LogPosition(state.epoch(), state.lastEntry());
            });
        }

        @Override
        public void entry(LogEntry entry) {
            NumberedBatch numbered = redis.nextBatch(entry);
            long startNanos = System.nanoTime();
            dispatcher.apply(
                    numbered, entry.payload().length + redis.arrivalData().landingBytes(numbered.batch()));
            meters.applied(System.nanoTime() - startNanos);
            members.applied(numbered.batch().queues());
            if (!numbered.batch().changes().isEmpty()) {
                relay.reshaped(numbered.batch().changes());
            }
            if (numbered.size() > 0) {
                replicas.saw(numbered.id(numbered.size()));
            }
            stateChanged();
        }

        @Override
        public boolean needsEveryEntry() {
            return dispatcher.hasReaders() || !members.isEmpty();
        }

        @Override
        public void skipped(long sequence) {
            dispatcher.skipTo(sequence);
        }

        @Override
        public void stale() {
            relay.disconnect();
            long outage = ++outages;
            redis.after(STALE_NOTICE, () -> {
                if (outage == outages && !isLive()) {
                    dispatcher.announceStale(replicas.isAnyLive());
                    members.announceStale(replicas.isAnyLive());
                }
            });
        }

        @Override
        public void live() {
            members.resume();
            relay.connect();
            stateChanged();
        }
    }
}
