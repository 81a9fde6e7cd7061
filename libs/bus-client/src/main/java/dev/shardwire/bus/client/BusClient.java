package dev.shardwire.bus.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Calls;
import dev.shardwire.wire.call.Replies;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.call.Transients;
import dev.shardwire.wire.call.Unfinished;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.socket.Backlog;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.RestCalls;
import dev.shardwire.wire.socket.ServiceClient;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Publishes, subscribes, calls and works through whichever router answers. When one dies, the client goes on at the next with
 * nothing lost, repeated or reordered, or else tells the listener of a gap. A partition that is away holds up only its
 * own worlds. Any thread may call it. Listeners and the callbacks of futures run off its event loop, in order, and may
 * wait for its answers. Closing it ends the subscriptions, and gives what is under way up to 2 s.
 *
 * <pre>{@code
 * BusClient bus = BusClient.to(URI.create("http://localhost:8082")).start();
 * bus.subscribe("/ship/bridge", "hull.>", message -> show(message.data())).ready().join();
 * bus.publish("/ship/engine", "hull.breach", RawJson.of(Map.of("deck", 3)));
 * }</pre>
 */
public final class BusClient extends ServiceClient {
    static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

    private static final long SWEEP_MILLIS = 100;
    private static final int CALLS_AT_A_TIME = 64;

    private final ReconnectingSocket socket;
    private final Backlog backlog = new Backlog();
    private final PublishSender sender;
    private final Publisher publisher;
    private final Transients<String> transients;
    private final PublishFrames transientFrames;
    private final Subscriptions subscriptions;
    private final Unfinished unfinished = new Unfinished();
    private final Calls calls;
    private final Receiver.Context context;
    private final RestCalls rest;
    private final long publishTimeoutNanos;
    private final Future<?> sweeps;
    private volatile @Nullable URI router;

    /** Why the last attempts to connect failed. Touched only on the loop. */
    private @Nullable Refusal unreachable;

    /** Complete while the socket is open. Touched only on the loop. */
    private CompletableFuture<Void> opened = new CompletableFuture<>();

    private BusClient(Builder builder) {
        super(builder, CLOSE_PATIENCE.plusSeconds(1));
        socket = new ReconnectingSocket(callbacks, builder.routers(), new Inbound());
        PartitionOutage outage = new PartitionOutage(socket::reconnect, Math.random());
        PartitionOutage callsOutage = new PartitionOutage(socket::reconnect, Math.random());
        sender = new PublishSender(loop(), socket);
        transients = new Transients<>(callbacks, unfinished, "");
        transientFrames = new PublishFrames(builder.maxMessageBytes);
        calls = new Calls(
                callbacks,
                socket,
                unfinished,
                builder.maxMessageBytes,
                () -> true,
                answer -> callsOutage.onAnswerToCall(answer, System.nanoTime()));
        Replies replies = new Replies(callbacks, socket, unfinished, builder.maxMessageBytes);
        subscriptions = new Subscriptions(socket, outage, callbacks.listeners(), replies);
        publisher = new Publisher(socket, sender, outage, subscriptions::holdJobs, backlog, builder.maxMessageBytes);
        context = new Receiver.Context(callbacks, socket, subscriptions, replies, unfinished);
        rest = new RestCalls(callbacks, socket, restTimeout, waitOutRefusals);
        publishTimeoutNanos = builder.publishTimeout.toNanos();
        sweeps = loop().scheduleWithFixedDelay(
                        () -> publisher.sweep(System.nanoTime(), unreachable),
                        SWEEP_MILLIS,
                        SWEEP_MILLIS,
                        MILLISECONDS);
    }

    /** @param urls the routers' base URLs, or that of a load balancer in front of them */
    public static Builder to(List<URI> urls) {
        return new Builder(checked(urls, "http://localhost:8082"), null);
    }

    public static Builder to(URI... urls) {
        return to(List.of(urls));
    }

    /** Finds the routers in the view of a naming client, which must watch {@code bus-router}. */
    public static Builder discover(NamingClient naming) {
        return new Builder(List.of(), naming);
    }

    public CompletableFuture<String> publish(String bus, String topic, RawJson data) {
        return publish(Publication.of(bus, topic, data));
    }

    /**
     * The publishes of one thread to one world keep their order. A transient one is sent at once or fails, is never
     * repeated, and has an empty id.
     *
     * @return the message's id, once it is in the log. It fails with the router's {@link Refusal}; as {@code
     *     queue-full} past 32 MiB of unanswered publishes; as {@code bad-json} if its data is not JSON; or as
     *     {@code unavailable} on the timeout, when it may have been published
     */
    public CompletableFuture<String> publish(Publication publication) {
        Refusal overflow = callbacks.overflow();
        if (overflow != null) {
            return CompletableFuture.failedFuture(overflow);
        }
        int weight = publication.weight();
        if (publication.isTransient()) {
            return transients.send(
                    weight, answer -> sender.send(answer, transientFrames.fields(publication), publication.data()));
        }
        if (!backlog.reserve(weight)) {
            return CompletableFuture.failedFuture(
                    new Refusal(429, "queue-full", "Too many publishes are unanswered. Wait for some of them first."));
        }
        long deadlineNanos = System.nanoTime() + publishTimeoutNanos;
        return callbacks.call(id -> {
            if (isClosed()) {
                backlog.release(weight);
                throw new IllegalStateException("The bus client is closed.");
            }
            publisher.publish(publication, deadlineNanos, id);
            dialSoonIfRefused();
        });
    }

    /** Subscribes to new messages. {@code bus} is a path or an id. */
    public Subscription subscribe(String bus, String pattern, BusListener listener) {
        return subscribe(bus, pattern, null, listener);
    }

    /** Subscribes to the messages that follow a cursor. */
    public Subscription subscribe(String bus, String pattern, @Nullable String after, BusListener listener) {
        return add(new Subscription(context, bus, pattern, after, /* retained= */ false, listener));
    }

    /** Subscribes to the retained values that reach the bus, and then to new messages and clears. */
    public Subscription subscribeRetained(String bus, String pattern, BusListener listener) {
        return subscribeRetained(bus, pattern, null, listener);
    }

    /** For a listener that has kept the values up to a cursor. They come again only after a gap. */
    public Subscription subscribeRetained(String bus, String pattern, @Nullable String after, BusListener listener) {
        return add(new Subscription(context, bus, pattern, after, /* retained= */ true, listener));
    }

    public CompletableFuture<Reply> request(String bus, String topic, RawJson data) {
        return request(Call.of(bus, topic, data));
    }

    /**
     * Calls one of the responders that such a message would reach. The call is sent at most once.
     *
     * @return it fails with a {@link ResponderError}, or with a {@link Refusal} such as {@code no-responder}. After {@code
     *     timeout} or {@code unavailable}, the call may have run
     */
    public CompletableFuture<Reply> request(Call call) {
        byte[] fields;
        try {
            fields = call.fields();
        } catch (Refusal notJson) {
            return CompletableFuture.failedFuture(notJson);
        }
        CompletableFuture<Reply> reply = calls.start(fields, call.timeout());
        if (router == null) {
            callbacks.onLoop(this::dialSoonIfRefused);
        }
        return reply;
    }

    /** Answers the calls that reach a bus and match, up to 64 at a time. The responders of a call share the load. */
    public Responder serve(String bus, String pattern, RequestHandler handler) {
        return serve(bus, pattern, CALLS_AT_A_TIME, handler);
    }

    /** @param concurrency how many threads may be in the handler at once. */
    public Responder serve(String bus, String pattern, int concurrency, RequestHandler handler) {
        return add(new Responder(context, bus, pattern, concurrency, handler));
    }

    public Worker work(String bus, String pattern, String queue, JobHandler handler) {
        return work(WorkQueue.of(bus, pattern, queue), handler);
    }

    /** Takes jobs from a queue, which it creates if need be. A job is done when the handler returns. */
    public Worker work(WorkQueue queue, JobHandler handler) {
        return add(new Worker(context, queue, requireNonNull(handler, "handler"), job -> {
            handler.handle(job);
            return CompletableFuture.completedFuture(null);
        }));
    }

    public Worker workAsync(String bus, String pattern, String queue, AsyncJobHandler handler) {
        return workAsync(WorkQueue.of(bus, pattern, queue), handler);
    }

    /** As {@link #work}, but a job is done when the handler's future completes. */
    public Worker workAsync(WorkQueue queue, AsyncJobHandler handler) {
        return add(new Worker(context, queue, requireNonNull(handler, "handler"), handler));
    }

    /** Reads and changes buses, trees and worlds. */
    public Topology topology() {
        return new Topology(rest);
    }

    /** Reads and clears retained values. */
    public RetainedValues retained() {
        return new RetainedValues(rest);
    }

    /** Lists and deletes work queues. */
    public WorkQueues queues() {
        return new WorkQueues(rest);
    }

    /**
     * Completes once the client is connected, which a transient message needs. It waits out any outage, and fails if the
     * routers refuse this client; a later call tries again.
     */
    public CompletableFuture<Void> ready() {
        return callbacks.call(ready -> {
            if (isClosed()) {
                throw new IllegalStateException("The bus client is closed.");
            }
            Futures.relay(opened, ready);
            dialSoonIfRefused();
        });
    }

    /** The router that the client is connected to, if any. */
    public Optional<URI> router() {
        return Optional.ofNullable(router);
    }

    @Override
    protected CompletableFuture<Void> disconnect() {
        opened.completeExceptionally(Refusal.unavailable("The client was closed."));
        subscriptions.close();
        transients.close();
        calls.close();
        rest.close();
        return CompletableFuture.allOf(publisher.answered(), unfinished.whenNone())
                .completeOnTimeout(null, CLOSE_PATIENCE.toMillis(), MILLISECONDS)
                .thenComposeAsync(
                        answered -> {
                            sweeps.cancel(false);
                            publisher.close();
                            return socket.close();
                        },
                        loop());
    }

    private <R extends Receiver> R add(R receiver) {
        callbacks.onLoop(() -> {
            if (isClosed()) {
                receiver.onRemoved();
            } else {
                subscriptions.add(receiver);
                dialSoonIfRefused();
            }
        });
        return receiver;
    }

    /** Each call gets the answer to a new attempt, since the token may have been put right. */
    private void dialSoonIfRefused() {
        if (unreachable != null && !unreachable.isUnavailable()) {
            socket.dialSoon();
        }
    }

    private final class Inbound implements ReconnectingSocket.Listener {
        @Override
        public void onOpen() {
            router = socket.url();
            unreachable = null;
            subscriptions.onOpen();
            publisher.onOpen();
            calls.onOpen();
            opened.complete(null);
        }

        @Override
        public void onFrame(Frame frame) {
            String label = frame.text("sub");
            if (label != null) {
                subscriptions.onFrame(label, frame);
            } else if (frame.type().equals("stale")) {
                subscriptions.onStale();
            }
        }

        @Override
        public void onRun(Frame head, Run run) {
            subscriptions.onRun(head, run);
        }

        @Override
        public void onClose(CloseReason reason) {
            router = null;
            if (opened.isDone()) {
                opened = new CompletableFuture<>();
            }
            subscriptions.onSocketClosed();
        }

        @Override
        public void onUnreachable(Refusal why) {
            if (waitOutRefusals) {
                return;
            }
            unreachable = why;
            if (!why.isUnavailable()) {
                subscriptions.onClientRefused(why);
                publisher.onClientRefused(why);
                calls.onClientRefused(why);
                CompletableFuture<Void> refused = opened;
                opened = new CompletableFuture<>();
                refused.completeExceptionally(why);
            }
        }
    }

    public static final class Builder extends Options<Builder> {
        /** A router remembers a client's publishes for five minutes, so an older one could be published twice. */
        private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(4);

        private final List<URI> urls;
        private final @Nullable NamingClient naming;
        private Duration publishTimeout = Duration.ofSeconds(30);
        private int maxMessageBytes = Limits.DEFAULT.maxMessageBytes();

        private Builder(List<URI> urls, @Nullable NamingClient naming) {
            this.urls = urls;
            this.naming = naming;
        }

        /** How long a publish is tried before it fails as {@code unavailable}: 30 s unless set. */
        public Builder publishTimeout(Duration limit) {
            if (limit.compareTo(LONGEST_TIMEOUT) > 0) {
                throw new IllegalArgumentException("The publish timeout is at most 4 minutes, not " + limit);
            }
            publishTimeout = limit;
            return this;
        }

        /** The routers' {@code shardwire.limits.max-message-size}, if it is not the default. */
        public Builder maxMessageBytes(int bytes) {
            maxMessageBytes = bytes;
            return this;
        }

        /** Starts connecting, and returns without waiting for a router. */
        public BusClient start() {
            BusClient client = new BusClient(this);
            client.socket.start();
            return client;
        }

        private ReconnectingSocket.Target routers() {
            return target("the bus router", naming == null ? () -> urls : new Discovery(naming), "/v1/ws?batch=true");
        }
    }
}
