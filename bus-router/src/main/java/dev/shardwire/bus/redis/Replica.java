package dev.shardwire.bus.redis;

import dev.shardwire.bus.BusSettings;
import dev.shardwire.bus.commit.Committer;
import dev.shardwire.bus.delivery.Dispatcher;
import dev.shardwire.bus.delivery.History;
import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.LogEntry;
import dev.shardwire.server.redis.LogPosition;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** One router: the rules, joined to the log in Redis. Use it on the state loop only. */
@Component
public final class Replica {
    /** Long enough for a new epoch or a reconnect to pass unnoticed. */
    private static final Duration STALE_NOTICE = Duration.ofSeconds(1);

    private static final Duration KEEP_REPLAYED_DATA = Duration.ofSeconds(10);

    private final Log log;
    private final RedisCommitLog redis;
    private final Dispatcher dispatcher;
    private final Committer committer;
    private final BusMeters meters;
    private String latestMessageId = "";

    Replica(
            Store store,
            Log log,
            StateLoop loop,
            BusSettings settings,
            MemoryBudget memory,
            Drops drops,
            MeterRegistry registry) {
        this.log = log;
        // Arrivals that lie among each other in the log are of messages that were in transit together.
        Pool replayedData =
                memory.pool("replayed-data", settings.maxInTransitSize().toBytes());
        redis = new RedisCommitLog(
                store, log, loop, settings, () -> dispatcher().state().traffic(), replayedData);
        long maxLogBytes = settings.maxLogSize().toBytes();
        dispatcher = new Dispatcher(
                new History(redis, settings.maxLogAge(), maxLogBytes),
                memory.pool("unwritten", memory.heapBytes() / 4),
                settings.maxSubscriptions(),
                maxLogBytes);
        SimulationPlan.Bounds simulation = new SimulationPlan.Bounds(
                settings.maxBacklog(), settings.maxInTransitSize().toBytes());
        // More than sockets read ahead, so that they are slowed before they are refused.
        Pool writes = memory.pool("writes", memory.heapBytes() / 6);
        committer = new Committer(
                redis,
                dispatcher::state,
                new Committer.Bounds(settings.maxDepth(), settings.maxBuses(), simulation),
                writes,
                dropped -> drops.record(dropped.reason(), dropped.id()));
        Stream.of(Step.Outcome.values()).filter(Step.Outcome::isDrop).forEach(why -> drops.expect(why.code()));
        meters = new BusMeters(registry, dispatcher, redis::nowMicros);
        loop.every(settings.cursorInterval(), () -> dispatcher.tidy(redis.nowMicros()));
        loop.every(KEEP_REPLAYED_DATA, redis.arrivalData()::tidy);
        log.follow(new Following());
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    public Committer committer() {
        return committer;
    }

    public RedisCommitLog redis() {
        return redis;
    }

    /** Of the last message that this replica has seen since it started; empty before the first. */
    public String latestMessageId() {
        return latestMessageId;
    }

    /** The state, once it holds all that any replica had acknowledged at the time of the call. */
    public CompletableFuture<State> current() {
        return log.catchUp().thenApply(position -> dispatcher.state());
    }

    private void stateChanged() {
        committer.stateChanged();
        meters.note(dispatcher.state());
    }

    private final class Following implements Log.Listener {
        private long outages;

        @Override
        public CompletableFuture<LogPosition> load() {
            return redis.load().thenApply(state -> {
                dispatcher.load(state);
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
            meters.applied(numbered.size(), System.nanoTime() - startNanos);
            if (numbered.size() > 0) {
                latestMessageId = numbered.id(numbered.size());
            }
            stateChanged();
        }

        @Override
        public void stale() {
            long outage = ++outages;
            redis.after(STALE_NOTICE, () -> {
                if (outage == outages && !log.isLive()) {
                    dispatcher.announceStale();
                }
            });
        }

        @Override
        public void live() {
            stateChanged();
        }
    }
}
