package dev.shardwire.bus.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.ServiceClient;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Publishes and subscribes through whichever router answers. When one dies, the client goes on at the next with
 * nothing lost, repeated or reordered, or else tells the listener of a gap. A partition that is away holds up only its
 * own worlds. Any thread may call it. Listeners and the callbacks of futures run off its event loop, in order, and may
 * wait for its answers. Closing it ends the subscriptions, and gives unanswered publishes up to 2 s.
 *
 * <pre>{@code
 * BusClient bus = BusClient.to(URI.create("http://localhost:8082")).start();
 * bus.subscribe("/ship/bridge", "hull.>", message -> show(message.data())).ready().join();
 * bus.publish("/ship/engine", "hull.breach", RawJson.of(Map.of("deck", 3)));
 * }</pre>
 */
public final class BusClient extends ServiceClient {
    private static final long SWEEP_MILLIS = 100;
    private static final long CLOSE_MILLIS = 2_000;

    private final ReconnectingSocket socket;
    private final Backlog backlog = new Backlog();
    private final Publisher publisher;
    private final Subscriptions subscriptions;
    private final long publishTimeoutNanos;
    private final Future<?> sweeps;
    private volatile @Nullable URI router;

    /** Why the last attempts to connect failed. Touched only on the loop. */
    private @Nullable Refusal unreachable;

    private BusClient(Builder builder) {
        super(builder, Duration.ofMillis(CLOSE_MILLIS + 1_000));
        socket = new ReconnectingSocket(callbacks, builder.routers(), new Inbound());
        PartitionOutage outage = new PartitionOutage(socket::reconnect);
        publisher = new Publisher(socket, outage, backlog, builder.maxMessageBytes);
        subscriptions = new Subscriptions(socket, outage, callbacks.listeners());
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
     * The publishes of one thread to one world keep their order.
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
        int weight = Backlog.weight(publication);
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
        Subscription subscription = new Subscription(bus, pattern, after, listener, callbacks, subscriptions);
        callbacks.onLoop(() -> {
            if (isClosed()) {
                subscription.onRemoved();
            } else {
                subscriptions.add(subscription);
                dialSoonIfRefused();
            }
        });
        return subscription;
    }

    /** The router that the client is connected to, if any. */
    public Optional<URI> router() {
        return Optional.ofNullable(router);
    }

    @Override
    protected CompletableFuture<Void> disconnect() {
        subscriptions.close();
        return publisher
                .answered()
                .completeOnTimeout(false, CLOSE_MILLIS, MILLISECONDS)
                .thenComposeAsync(
                        answered -> {
                            sweeps.cancel(false);
                            publisher.close();
                            return socket.close();
                        },
                        loop());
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
        }

        @Override
        public void onFrame(Frame frame) {
            String label = frame.text("sub");
            if (label != null) {
                subscriptions.onFrame(label, frame);
            } else if (frame.type().equals("stale")) {
                // This router has lost Redis, and another may not have.
                socket.reconnect();
            }
        }

        @Override
        public void onClose(CloseReason reason) {
            router = null;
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
