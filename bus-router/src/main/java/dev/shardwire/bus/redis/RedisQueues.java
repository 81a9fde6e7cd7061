package dev.shardwire.bus.redis;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Decoder;
import dev.shardwire.bus.log.Encoder;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.queue.DroppingJobs;
import dev.shardwire.bus.queue.StoredJob;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.worker.Member;
import dev.shardwire.bus.worker.Step;
import dev.shardwire.bus.worker.Turn;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** The calls to one partition's queues that need no plan. {@code commit.lua} opens, fills and closes them. */
public final class RedisQueues implements Turn.Source {
    /** For so long after its last call, a router's members count. */
    static final Duration LEASE = Duration.ofSeconds(5);

    public static final String JOBS = "bus/redis/jobs.lua";
    private static final String ROUTERS = "bus/redis/queue-routers.lua";
    private static final Script WORK = Script.freeing(Script.QUOTA, JOBS, ROUTERS, "bus/redis/work.lua");
    private static final Script SWEEP = Script.freeing(Script.QUOTA, JOBS, ROUTERS, "bus/redis/sweep-queues.lua");
    private static final Script LIST = Script.reading(Script.QUOTA, JOBS, ROUTERS, "bus/redis/list-queues.lua");

    /** @param depth its jobs, the held ones included */
    public record Figures(long depth, long held, long members, long bytes) {}

    /** @param expired the ids of queues */
    record Sweepings(List<String> expired, List<DroppingJobs> dropping) {}

    private final Partition partition;
    private final long idleMillis;
    private final QueueMeters meters;
    private final String router =
            HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());

    RedisQueues(Partition partition, Shared shared) {
        this.partition = partition;
        idleMillis = shared.settings().maxQueueIdleTime().toMillis();
        meters = shared.queueMeters();
    }

    @Override
    public CompletableFuture<Turn.Outcomes> take(List<Turn> turns) {
        List<Object> arguments = new ArrayList<>(List.of(router, LEASE.toMillis(), idleMillis, wakingEntry(turns)));
        for (Turn turn : turns) {
            Collections.addAll(
                    arguments, turn.queueId(), turn.members(), turn.steps().size());
            turn.steps()
                    .forEach(step -> Collections.addAll(
                            arguments, wordFor(step), step.job().ticket()));
            arguments.add(turn.takers().size());
            for (Turn.Taker taker : turn.takers()) {
                Member.Terms terms = taker.member().terms();
                Collections.addAll(
                        arguments,
                        taker.member().number(),
                        taker.wanted(),
                        terms.ackMillis(),
                        terms.maxAttempts(),
                        terms.holder());
            }
        }
        return partition.store().run(WORK, arguments).thenApply(result -> {
            List<Optional<Turn.Outcome>> outcomes = new ArrayList<>();
            for (Turn turn : turns) {
                Reply reply = result.reply().get(outcomes.size() + 1);
                outcomes.add(reply.isNil() ? Optional.empty() : Optional.of(meters.counted(turn, outcomeOf(reply))));
            }
            return new Turn.Outcomes(result.reply().get(0).number() == 1, outcomes);
        });
    }

    public CompletableFuture<List<Figures>> figuresOf(List<WorkQueue> queues) {
        return partition
                .store()
                .run(LIST, queues.stream().map(WorkQueue::id).toList())
                .thenApply(result -> result.reply().list().stream()
                        .map(one -> new Figures(
                                one.get(0).number(),
                                one.get(1).number(),
                                one.get(2).number(),
                                one.get(3).number()))
                        .toList());
    }

    /** As of the last heartbeat. */
    boolean needsSweeping() {
        return partition.store().used("queue-chores") > 0;
    }

    /** Completes once the state is as new as what it found. */
    CompletableFuture<Sweepings> sweep() {
        return partition
                .log()
                .write(SWEEP, List.of(idleMillis))
                .thenApply(result -> new Sweepings(
                        texts(result.reply().get(0)),
                        result.reply().get(1).list().stream()
                                .map(one -> new DroppingJobs(
                                        WorkQueue.parse(one.get(0).text()),
                                        one.get(1).isNil() ? null : one.get(1).text(),
                                        texts(one.get(2))))
                                .toList()));
    }

    /** Other routers hear of jobs that are given back as they do of new ones. Empty if there are none. */
    private byte[] wakingEntry(List<Turn> turns) {
        var batch = new Batch(partition.store().nowMicros());
        turns.stream()
                .filter(turn ->
                        turn.steps().stream().anyMatch(step -> step.kind().givesBack()))
                .forEach(turn -> batch.queues().woken().add(turn.queueId()));
        return batch.isEmpty() ? new byte[0] : Encoder.batch(batch);
    }

    private static Object wordFor(Step step) {
        return switch (step.kind()) {
            case ACK -> "ack";
            case FAIL -> "fail";
            case UNDO -> "undo";
            case EXTEND -> step.member().terms().ackMillis();
        };
    }

    private static Turn.Outcome outcomeOf(Reply reply) {
        Reply jobs = reply.get(2);
        List<Turn.Dealt> dealt = new ArrayList<>();
        for (int i = 0; i < jobs.size(); i += 3) {
            String ticket = jobs.get(i + 1).text();
            String[] fields = ticket.split(" ", 4);
            StoredJob job = StoredJob.parse(fields[3]);
            LoggedMessage body = Decoder.message(jobs.get(i + 2).bytes()).in(job.entryPrefix());
            var message = new LoggedMessage(
                    body.envelope(), body.data(), job.id(), body.attributes().as(Attributes.Kind.JOB));
            dealt.add(new Turn.Dealt((int) jobs.get(i).number(), ticket, Integer.parseInt(fields[2]), message));
        }
        List<Boolean> wasHeld =
                reply.get(0).text().chars().mapToObj(digit -> digit == '1').toList();
        return new Turn.Outcome(wasHeld, reply.get(1).number(), dealt);
    }

    private static List<String> texts(Reply reply) {
        return reply.list().stream().map(Reply::text).toList();
    }
}
