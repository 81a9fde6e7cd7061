package dev.shardwire.bus.redis;

import dev.shardwire.bus.BusSettings;
import dev.shardwire.bus.commit.ChangeKind;
import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.StreamPlace;
import dev.shardwire.bus.commit.StreamVerdict;
import dev.shardwire.bus.commit.Write;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Encoder;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedChange;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Payload;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The arguments and the reply of {@code commit.lua}. */
final class CommitScript {
    private static final String[] FILES = {
        Script.QUOTA,
        Script.STREAMS,
        "bus/redis/retain.lua",
        RedisQueues.JOBS,
        "bus/redis/session-room.lua",
        "bus/redis/commit-queues.lua",
        "bus/redis/commit-sessions.lua",
        "bus/redis/commit.lua"
    };
    private static final Script WRITING = Script.writing(FILES);
    private static final Script FREEING = Script.freeing(FILES);

    private static final List<String> SHARED_OUT = List.of("keys", "streams", "retained", "queued");

    private CommitScript() {}

    /** Buses and queues can be deleted, retained values cleared, jobs dropped and wills published, even when Redis is full. */
    static Script scriptFor(Write write) {
        List<Change> changes = write.batch().changes();
        boolean removes = !changes.isEmpty() && changes.get(0) instanceof Change.Removed;
        return removes
                        || write.marks().contains(ChangeKind.CLEARED)
                        || write.queues().frees()
                        || write.hasOnlyWills()
                ? FREEING
                : WRITING;
    }

    static List<Object> arguments(
            Write write,
            byte[] encodedBatch,
            long plannedOnEntry,
            BusSettings settings,
            Partition partition,
            String replica) {
        Batch batch = write.batch();
        List<Object> arguments = new ArrayList<>(List.of(
                plannedOnEntry,
                new Payload(encodedBatch),
                settings.maxKeys(),
                Json.bytes(partition.usedElsewhere(SHARED_OUT, write.owners())),
                partition.fairShare("traces", settings.maxTraceSize().toBytes()),
                settings.maxRetainedSize().toBytes(),
                replica));
        List<List<?>> buses = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        List<List<?>> worlds = new ArrayList<>();
        for (Change change : batch.changes()) {
            if (change instanceof Change.Placed placed) {
                buses.add(List.of(placed.bus().id(), Encoder.bus(placed.bus()), 1));
            } else if (change instanceof Change.LinkChanged changed) {
                buses.add(List.of(changed.bus().id(), Encoder.bus(changed.bus()), 0));
            } else if (change instanceof Change.Removed gone) {
                removed.add(gone.id());
            } else if (change instanceof Change.WorldSet set) {
                worlds.add(List.of(set.world().name(), Encoder.world(set.world())));
            } else if (change instanceof Change.WorldRemoved gone) {
                worlds.add(List.of(gone.name(), ""));
            }
        }
        add(arguments, write.rootClaims(), List::of);
        add(arguments, write.reliesOn(), List::of);
        add(arguments, write.marks(), List::of);
        add(arguments, write.keys().entrySet(), key -> List.of(key.getKey(), key.getValue()));
        add(arguments, write.newKeys().entrySet(), owner -> List.of(owner.getKey(), owner.getValue()));
        add(arguments, write.streams(), CommitScript::fields);
        add(arguments, write.producers(), claim -> List.of(claim.producer(), claim.token(), claim.runs()));
        add(arguments, buses, bus -> bus);
        add(arguments, removed, List::of);
        add(arguments, worlds, world -> world);
        add(
                arguments,
                batch.starts(),
                start -> List.of(
                        start.index(),
                        Encoder.publish(start.publish()),
                        batch.message(start.index()).data(),
                        start.publish().world()));
        add(
                arguments,
                batch.progress(),
                progress -> List.of(progress.messageId(), Encoder.steps(progress.steps()), progress.landed() ? 1 : 0));
        add(arguments, write.retainedValues(), value -> fields(value, batch.message(value.index())));
        add(arguments, batch.retained(), change -> fields(change, write));
        add(arguments, write.sessionSteps(), step -> List.of(step.session(), step.token(), step.action()));
        if (!batch.queues().isEmpty() || write.queues().frees()) {
            QueueArguments.addTo(arguments, write, settings);
        }
        return arguments;
    }

    static CommitResult result(Result result) {
        Reply reply = result.reply();
        return switch (reply.get(0).text()) {
            case "committed" -> new CommitResult.Committed(result.position().sequence());
            case "stale" -> new CommitResult.Stale();
            case "not-our-turn" -> new CommitResult.NotOurTurn();
            case "too-many-keys" -> new CommitResult.TooManyKeys(details(reply).toList());
            case "retained-full" -> new CommitResult.RetainedFull(details(reply).toList());
            case "queues-changed" ->
                new CommitResult.QueuesChanged(details(reply).toList());
            case "queues-full" -> {
                Map<CommitResult.QueuesFull.Inflow, Integer> room = new HashMap<>();
                for (int i = 1; i < reply.size(); i += 3) {
                    room.put(
                            new CommitResult.QueuesFull.Inflow(
                                    reply.get(i).text(), reply.get(i + 1).text()),
                            (int) reply.get(i + 2).number());
                }
                yield new CommitResult.QueuesFull(room);
            }
            case "streams" ->
                new CommitResult.Streams(details(reply).map(StreamVerdict::of).toList());
            case "sessions-lost" -> new CommitResult.SessionsLost(details(reply).toList());
            case "claim-lost" -> new CommitResult.ClaimLost(reply.get(1).text());
            case "fenced" -> new CommitResult.Fenced(reply.get(1).text());
            case "known-keys" -> {
                Map<String, String> ids = new HashMap<>();
                for (int i = 1; i < reply.size(); i += 2) {
                    ids.put(reply.get(i).text(), reply.get(i + 1).text());
                }
                yield new CommitResult.KnownKeys(ids);
            }
            default -> throw new IllegalStateException("commit.lua replied " + reply);
        };
    }

    private static Stream<String> details(Reply reply) {
        return reply.list().stream().skip(1).map(Reply::text);
    }

    private static List<?> fields(Write.StreamCheck check) {
        StreamPlace place = check.place();
        return List.of(
                place.owner(),
                place.name(),
                place.stampMicros(),
                place.currentAtMicros(),
                place.session(),
                place.seq(),
                place.after(),
                check.expected().word(),
                check.isRefused() ? 1 : 0);
    }

    private static List<?> fields(Write.RetainedValue value, LoggedMessage message) {
        return List.of(
                value.topic().name(),
                message.attributes().retain(),
                value.reach().topId(),
                value.owner(),
                value.index(),
                Encoder.message(message));
    }

    private static List<?> fields(RetainedChange change, Write write) {
        Reach reach = change.reach();
        return List.of(
                change.topic().name(),
                reach == null ? "" : reach.topId(),
                write.retainedCounts().getOrDefault(change.topic(), 0));
    }

    /** Adds a list as the script's {@code list} reads it. */
    static <T> void add(List<Object> arguments, Collection<T> items, Function<T, List<?>> fields) {
        arguments.add(items.size());
        items.forEach(item -> arguments.addAll(fields.apply(item)));
    }
}
