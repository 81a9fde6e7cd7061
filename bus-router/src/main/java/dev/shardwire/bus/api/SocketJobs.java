package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.worker.JobOutlet;
import dev.shardwire.bus.worker.Member;
import dev.shardwire.bus.worker.Step;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One socket's subscriptions to work queues, and its {@code ack}, {@code extend}, {@code nack} and {@code drain}. */
final class SocketJobs {
    private static final List<String> STEP_FIELDS = List.of("sub", "id", "attempt");
    private static final List<String> NACK_FIELDS = List.of("sub", "id", "attempt", "started");

    private final Map<String, Membership> byLabel = new HashMap<>(0);
    private final SocketSession session;
    private final Limits limits;

    private record Joined(String bus, String path, String epoch, long nowMs) {}

    private record Extended(long expiresInMs, long deadlineMs) {}

    private record Gap(String sub, String epoch) {}

    private record Head(String sub, String bus) {}

    SocketJobs(SocketSession session, Limits limits) {
        this.session = session;
        this.limits = limits;
    }

    boolean has(String label) {
        return byLabel.containsKey(label);
    }

    /** Makes the queue if it is new, and answers the request before the first job. */
    CompletableFuture<Void> subscribe(
            Request request, String label, QueueFields fields, Replica replica, Bus bus, SocketOutlet outlet) {
        var membership = new Membership(label, fields, replica, bus.id(), outlet, request.caller());
        byLabel.put(label, membership);
        return membership
                .join()
                .whenComplete((member, failure) -> {
                    if (failure != null) {
                        byLabel.remove(label, membership);
                    }
                })
                .thenAccept(member -> request.ok(new Joined(
                        bus.id(), bus.path().text(), replica.state().epoch().text(), ServiceClock.nowMs())));
    }

    /** Completes once its jobs have been given back. */
    CompletableFuture<?> unsubscribe(String label) {
        Membership membership = byLabel.remove(label);
        return membership == null || membership.member == null
                ? CompletableFuture.completedFuture(true)
                : membership.member.leave();
    }

    void close() {
        List.copyOf(byLabel.keySet()).forEach(this::unsubscribe);
    }

    /** No job follows its answer. */
    void drain(Request request) {
        request.caller().require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
        request.frame().allowOnly(List.of("sub"));
        Membership membership = byLabel.get(Fields.label(request.frame(), limits));
        if (membership != null) {
            membership.drain();
        }
        request.ok();
    }

    void step(Request request, Step.Kind asked) {
        request.caller().require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
        Frame frame = request.frame();
        frame.allowOnly(asked == Step.Kind.FAIL ? NACK_FIELDS : STEP_FIELDS);
        Step.Kind kind = frame.has("started") && !frame.flag("started") ? Step.Kind.UNDO : asked;
        Membership membership = byLabel.get(Fields.label(frame, limits));
        String id = limits.name("id", frame.text("id"));
        long attempt = frame.integer("attempt", 0);
        if (frame.has("attempt") && attempt < 1) {
            throw Refusal.badRequest("'attempt' counts from 1.");
        }
        if (membership == null || membership.member == null) {
            throw Member.jobLost(id);
        }
        membership.member.step(kind, id, attempt).whenComplete((deadlineMillis, failure) -> {
            if (failure != null) {
                session.refuse(request, failure, membership.replica);
            } else if (kind == Step.Kind.EXTEND) {
                request.ok(new Extended(millisUntil(deadlineMillis), deadlineMillis));
            } else {
                request.ok();
            }
        });
    }

    private static long millisUntil(long deadlineMillis) {
        return Math.max(0, deadlineMillis - ServiceClock.nowMs());
    }

    /** A subscription to a queue. It outlasts its member when Redis loses the queue. */
    private final class Membership implements JobOutlet {
        private final String label;
        private final QueueFields fields;
        private final Replica replica;
        private final String busId;
        private final SocketOutlet outlet;
        private final Caller caller;
        private @Nullable Member member;
        private @Nullable BusPath lastBus;
        private String head = "";
        private boolean isDraining;

        Membership(
                String label, QueueFields fields, Replica replica, String busId, SocketOutlet outlet, Caller caller) {
            this.caller = caller;
            this.label = label;
            this.fields = fields;
            this.replica = replica;
            this.busId = busId;
            this.outlet = outlet;
        }

        CompletableFuture<Member> join() {
            WorkQueue existing = replica.state().queues().find(busId, fields.name());
            String owner = requireNonNullElse(fields.terms().subject(), "");
            CompletableFuture<WorkQueue> found = existing != null
                    ? CompletableFuture.completedFuture(existing)
                    : replica.committer()
                            .openQueue(
                                    Grants.pendingWrites(caller),
                                    edit -> edit.open(busId, fields.name(), fields.pattern(), owner));
            return found.thenCompose(queue -> {
                if (!equals(byLabel.get(label))) {
                    throw Refusal.unavailable("The subscription has ended.");
                }
                member = replica.members().join(queue.requirePattern(fields.pattern()), fields.terms(), this);
                if (isDraining) {
                    member.stopTaking();
                }
                return member.joined();
            });
        }

        void drain() {
            isDraining = true;
            if (member != null) {
                member.stopTaking();
            }
        }

        @Override
        public boolean offer(BusPath bus, OutgoingMessage job, int attempt, long deadlineMillis) {
            if (!bus.equals(lastBus)) {
                lastBus = bus;
                head = new String(MessageJson.head(Json.frame("message", new Head(label, bus.text()))), UTF_8);
            }
            String opening = head + "\"attempt\":" + attempt + ",\"expiresInMs\":" + millisUntil(deadlineMillis)
                    + ",\"deadlineMs\":" + deadlineMillis + ",";
            return outlet.offerJob(opening.getBytes(UTF_8), job);
        }

        @Override
        public boolean isFull() {
            return outlet.isFull();
        }

        @Override
        public void flush() {
            outlet.flush();
        }

        @Override
        public void whenDrained(Runnable resume) {
            outlet.whenDrained(resume);
        }

        @Override
        public void gap(Epoch epoch) {
            outlet.send(Json.frame("gap", new Gap(label, epoch.text())));
        }

        @Override
        public void stale(boolean isAlone) {
            outlet.stale(isAlone ? label : null);
        }

        @Override
        public void queueLost() {
            member = null;
            join().whenComplete((joined, failure) -> {
                if (failure != null && equals(byLabel.get(label)) && Futures.causeOf(failure) instanceof Refusal why) {
                    ended(why);
                }
            });
        }

        @Override
        public void ended(Refusal why) {
            byLabel.remove(label, this);
            outlet.ended(label, why);
        }
    }
}
