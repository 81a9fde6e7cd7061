package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.PartitionOutage.NO_PARTITION;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.Backlog;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a client's publishes, and sends the unanswered ones again on each new socket. The router remembers which
 * numbers it has published, so none is lost, repeated or reordered. Those that one partition refuses are set aside while
 * the rest go on, and the router refuses all later ones there until the next claim. On the client's event loop.
 */
final class Publisher {
    /**
     * How many publishes may follow the latest that was answered. A partition remembers 4,096 runs of numbers, and a client
     * that alternates between partitions makes one with each publish.
     */
    private static final int WINDOW = 2048;

    private static final long RETRY_NANOS = MILLISECONDS.toNanos(250);
    private static final byte[] NOTHING = {};

    private final ReconnectingSocket socket;
    private final PublishSender sender;
    private final PartitionOutage outage;
    private final BooleanSupplier holdsJobs;
    private final Backlog backlog;
    private final PublishFrames frames;
    private final byte[] claim =
            Json.frame("producer", Map.of("id", UUID.randomUUID().toString()));

    /** In order, from the oldest that is unanswered. */
    private final Queue<Pending> pending = new ArrayDeque<>();

    /** Those that wait for the window, or for the answer to a renewed claim. */
    private final Queue<Pending> unsent = new ArrayDeque<>();

    /** The partitions that were away at the last claim. */
    private List<Integer> lastUnavailable = List.of();

    private long lastSeq;
    private long lastAttempt;
    private long latestAnsweredAttempt;
    private boolean mayHavePartitions = true;
    private boolean claimed;
    private boolean renewingClaim;
    private boolean renewalFailed;
    private boolean retryDue;
    private long retryAtNanos;

    Publisher(
            ReconnectingSocket socket,
            PublishSender sender,
            PartitionOutage outage,
            BooleanSupplier holdsJobs,
            Backlog backlog,
            int maxMessageBytes) {
        this.socket = socket;
        this.sender = sender;
        this.outage = outage;
        this.holdsJobs = holdsJobs;
        this.backlog = backlog;
        frames = new PublishFrames(maxMessageBytes);
    }

    /** Takes over the room that the caller has reserved in the backlog. */
    void publish(Publication publication, long deadlineNanos, CompletableFuture<String> id) {
        Pending publish = new Pending(publication.weight(), deadlineNanos, id);
        try {
            publish.fields = frames.fields(publication);
            // Otherwise it is checked on its way, and one that can never go should not wait for a router.
            publish.data = socket.socket() == null ? publication.data().checked() : publication.data();
        } catch (RuntimeException malformed) {
            publish.fail(malformed);
            return;
        }
        publish.seq = ++lastSeq;
        pending.add(publish);
        if (unsent.isEmpty() && maySend()) {
            send(publish);
        } else if (socket.socket() != null) {
            unsent.add(publish);
        }
    }

    void onOpen() {
        claimed = false;
        repeatExceptIn(List.of());
    }

    /** A publish that an earlier socket took may be in the log, so it waits on: a refusal would say that it is not. */
    void onClientRefused(Refusal why) {
        unanswered().stream().filter(publish -> !publish.wasSent()).forEach(publish -> publish.fail(why));
        pending.removeIf(publish -> publish.isAnswered);
    }

    /** @param cause why no router can be reached, if that is known */
    void sweep(long nowNanos, @Nullable Refusal cause) {
        while (!pending.isEmpty() && pending.element().deadlineNanos - nowNanos < 0) {
            Pending late = pending.element();
            String why =
                    late.isSetAside() ? "The bus's partition was away for too long." : "No router answered in time.";
            late.giveUp(why, cause);
        }
        if (mayHavePartitions) {
            // Answered ones would pile up behind one that waits for its partition.
            pending.removeIf(publish -> publish.isAnswered);
        }
        if (retryDue && nowNanos - retryAtNanos >= 0 && (renewalFailed || maySend())) {
            renewClaim();
        }
    }

    /** Completes when all publishes so far have been answered, one way or the other. */
    CompletableFuture<Boolean> answered() {
        return CompletableFuture.allOf(
                        unanswered().stream().map(publish -> publish.id).toArray(CompletableFuture[]::new))
                .handle((done, failure) -> true);
    }

    void close() {
        unanswered().forEach(publish -> publish.giveUp("The client was closed.", null));
    }

    private List<Pending> unanswered() {
        return pending.stream().filter(publish -> !publish.isAnswered).toList();
    }

    private boolean maySend() {
        boolean windowIsFull = mayHavePartitions && lastAttempt - latestAnsweredAttempt >= WINDOW;
        return !windowIsFull && !renewingClaim && socket.socket() != null;
    }

    private void sendWhatMayGo() {
        while (!unsent.isEmpty() && maySend()) {
            Pending publish = unsent.remove();
            if (!publish.isAnswered) {
                send(publish);
            }
        }
    }

    private void send(Pending publish) {
        if (!claimed) {
            claim();
        }
        publish.attempt = ++lastAttempt;
        publish.oldestUnanswered = pending.element().seq;
        sender.send(publish, publish.fields, publish.data);
    }

    /** The router refuses the publishes behind a failed claim for the same reason, and they are handled there. */
    private void claim() {
        claimed = true;
        socket.request(claim).whenComplete((ok, failure) -> {
            if (failure == null) {
                mayHavePartitions = ok.has("partitions");
                lastUnavailable = unavailableIn(ok);
                sendWhatMayGo();
            } else if (failure instanceof Refusal refusal && !refusal.isUnavailable()) {
                claimed = false;
            }
        });
    }

    /**
     * Nothing is sent meanwhile, as it could pass a refused publish to the same partition. The router answers the claim
     * after all earlier publishes, so by then every refusal is known.
     */
    private void renewClaim() {
        renewingClaim = true;
        renewalFailed = false;
        socket.request(claim).whenComplete((ok, failure) -> {
            if (failure == null) {
                // For a bus that it does not know, the router names any partition that is away, so it may be in one
                // that is back.
                List<Integer> before = lastUnavailable;
                lastUnavailable = unavailableIn(ok);
                repeatExceptIn(lastUnavailable.equals(before) ? before : List.of());
            } else if (failure instanceof Refusal refusal && !refusal.isUnavailable()) {
                claimed = false;
                repeatExceptIn(List.of());
            } else if (holdsJobs.getAsBoolean()) {
                renewalFailed = true;
                retryAtNanos = System.nanoTime() + RETRY_NANOS;
            } else {
                socket.reconnect();
            }
        });
    }

    private static List<Integer> unavailableIn(Frame claimed) {
        return List.of(claimed.get("unavailable", Integer[].class, new Integer[0]));
    }

    /** Call it only while no publish is under way. */
    private void repeatExceptIn(List<Integer> unavailable) {
        renewingClaim = false;
        renewalFailed = false;
        retryDue = false;
        latestAnsweredAttempt = lastAttempt;
        unsent.clear();
        for (Pending publish : unanswered()) {
            if (unavailable.contains(publish.refusedIn)) {
                retryDue = true;
            } else {
                unsent.add(publish);
            }
        }
        sendWhatMayGo();
        if (retryDue) {
            long nowNanos = System.nanoTime();
            retryAtNanos = nowNanos + RETRY_NANOS;
            outage.onRefusal(nowNanos);
        }
    }

    private void setAside(Pending publish, int partition, long nowNanos) {
        // Each refused repeat puts the next round off, so that the publishes behind a long line of them get their turn.
        if (!retryDue || publish.isSetAside()) {
            retryDue = true;
            retryAtNanos = nowNanos + RETRY_NANOS;
        }
        if (publish.isSetAside() || backlog.setAside(publish.weight)) {
            publish.refusedIn = partition;
        } else {
            publish.giveUp("Too many publishes wait for partitions that are away.", null);
        }
    }

    private final class Pending implements PublishSender.Numbered {
        final int weight;
        final long deadlineNanos;
        final CompletableFuture<String> id;
        long seq;
        long oldestUnanswered;
        byte[] fields = NOTHING;
        RawJson data = RawJson.NULL;
        long attempt;
        int refusedIn = NO_PARTITION;
        boolean isAnswered;

        Pending(int weight, long deadlineNanos, CompletableFuture<String> id) {
            this.weight = weight;
            this.deadlineNanos = deadlineNanos;
            this.id = id;
        }

        @Override
        public long seq() {
            return seq;
        }

        @Override
        public byte[] head() {
            return frames.head(seq, oldestUnanswered, fields.length + data.bytes().length);
        }

        @Override
        public void published(String published, Frame ok) {
            if (mayHavePartitions) {
                frames.onPublished(seq, ok);
            }
            release();
            id.complete(published);
            moveWindow();
        }

        @Override
        public void error(Frame error) {
            int partition = PartitionOutage.partitionOf(error, holdsJobs);
            if (partition == NO_PARTITION) {
                refused(error.toRefusal());
                return;
            }
            long nowNanos = System.nanoTime();
            if (!isAnswered) {
                setAside(this, partition, nowNanos);
            }
            moveWindow();
            outage.onRefusal(nowNanos);
        }

        @Override
        public void refused(Refusal why) {
            if (why.isUnavailable()) {
                socket.reconnect();
            } else {
                fail(why);
                moveWindow();
            }
        }

        boolean wasSent() {
            return attempt > 0;
        }

        boolean isSetAside() {
            return refusedIn != NO_PARTITION;
        }

        void giveUp(String why, @Nullable Refusal cause) {
            String outcome = wasSent() ? " The message may have been published." : " The message was not sent.";
            fail(Refusal.unavailable(why + outcome + (cause == null ? "" : " " + cause.detail())));
        }

        void fail(RuntimeException why) {
            release();
            id.completeExceptionally(why);
        }

        private void moveWindow() {
            latestAnsweredAttempt = Math.max(latestAnsweredAttempt, attempt);
            sendWhatMayGo();
        }

        private void release() {
            if (isAnswered) {
                return;
            }
            isAnswered = true;
            fields = NOTHING;
            data = RawJson.NULL;
            if (isSetAside()) {
                backlog.releaseSetAside(weight);
            } else {
                backlog.release(weight);
            }
            while (!pending.isEmpty() && pending.element().isAnswered) {
                pending.remove();
            }
        }
    }
}
