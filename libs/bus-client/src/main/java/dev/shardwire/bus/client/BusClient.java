package dev.shardwire.bus.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.Dialer;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes and subscribes through whichever router answers. When one dies, the client goes on at the next with
 * nothing lost, repeated or reordered, or else tells the listener of a gap. Any thread may call it. Listeners run, and
 * futures complete, on its event loop.
 *
 * <pre>{@code
 * BusClient bus = BusClient.to(URI.create("http://localhost:8082")).start();
 * bus.subscribe("/ship/bridge", "hull.>", message -> show(message.data())).ready().join();
 * bus.publish("/ship/engine", "hull.breach", RawJson.of(Map.of("deck", 3)));
 * }</pre>
 */
public final class BusClient implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(BusClient.class);
    private static final long SWEEP_MILLIS = 100;
    private static final long CLOSE_MILLIS = 2_000;

    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Publisher publisher;
    private final Subscriptions subscriptions;
    private final long publishTimeoutNanos;
    private final Future<?> sweeps;
    private final AtomicLong labels = new AtomicLong();
    private volatile @Nullable URI router;
    private boolean closed;

    private BusClient(Builder builder) {
        loop = builder.loop != null ? builder.loop : Dialer.sharedLoop();
        var target = new ReconnectingSocket.Target(
                "the bus router", builder.urls, "/v1/ws?batch=true", builder.token, builder.silence);
        socket = new ReconnectingSocket(loop, target, new Inbound());
        publisher = new Publisher(socket, builder.maxMessageBytes);
        subscriptions = new Subscriptions(socket);
        publishTimeoutNanos = builder.publishTimeout.toNanos();
        sweeps = loop.scheduleWithFixedDelay(
                () -> publisher.expire(System.nanoTime()), SWEEP_MILLIS, SWEEP_MILLIS, MILLISECONDS);
    }

    /** @param urls the routers' base URLs, or that of a load balancer in front of them */
    public static Builder to(List<URI> urls) {
        if (urls.isEmpty() || urls.stream().anyMatch(url -> url.getScheme() == null || url.getRawAuthority() == null)) {
            throw new IllegalArgumentException("Give the routers' URLs, such as http://localhost:8082, not " + urls);
        }
        List<URI> fixed = List.copyOf(urls);
        return new Builder(() -> fixed);
    }

    public static Builder to(URI... urls) {
        return to(List.of(urls));
    }

    /** Finds the routers in the view of a naming client, which must watch {@code bus-router}. */
    public static Builder discover(NamingClient naming) {
        return new Builder(() -> naming.view().instances(Services.BUS_ROUTER).stream()
                .filter(entry -> entry.status() == Status.UP)
                .flatMap(entry -> entry.addresses().stream())
                .map(address -> URI.create(address.contains("://") ? address : "http://" + address))
                .toList());
    }

    public CompletableFuture<String> publish(String bus, String topic, RawJson data) {
        return publish(Publication.of(bus, topic, data));
    }

    /**
     * The publishes of one thread keep their order.
     *
     * @return the message's id, once it is in the log. It fails with the router's {@link Refusal}; as {@code
     *     queue-full} past 32 MiB of unanswered publishes; or as {@code unavailable}, outcome unknown, on the timeout
     */
    public CompletableFuture<String> publish(Publication publication) {
        CompletableFuture<String> id = new CompletableFuture<>();
        if (!publisher.reserve(publication)) {
            id.completeExceptionally(
                    new Refusal(429, "queue-full", "Too many publishes are unanswered. Wait for some of them first."));
            return id;
        }
        long deadlineNanos = System.nanoTime() + publishTimeoutNanos;
        onLoop(() -> {
            if (closed) {
                id.completeExceptionally(new IllegalStateException("The bus client is closed."));
            } else {
                publisher.publish(publication, deadlineNanos, id);
            }
        });
        return id;
    }

    /** Subscribes to new messages. {@code bus} is a path or an id. */
    public Subscription subscribe(String bus, String pattern, BusListener listener) {
        return subscribe(bus, pattern, null, listener);
    }

    /** Subscribes to the messages that follow a cursor. */
    public Subscription subscribe(String bus, String pattern, @Nullable String after, BusListener listener) {
        String label = Long.toString(labels.incrementAndGet(), Character.MAX_RADIX);
        Subscription subscription = new Subscription(
                label, bus, pattern, after, listener, closing -> onLoop(() -> subscriptions.remove(closing)));
        onLoop(() -> {
            if (closed) {
                subscription.onRemoved();
            } else {
                subscriptions.add(subscription);
            }
        });
        return subscription;
    }

    /** The router that the client is connected to, if any. */
    public Optional<URI> router() {
        return Optional.ofNullable(router);
    }

    public EventLoop loop() {
        return loop;
    }

    /** Ends the subscriptions, gives unanswered publishes up to 2 s, and completes when the connection is gone. */
    public CompletableFuture<Void> closeAsync() {
        return CompletableFuture.supplyAsync(
                        () -> {
                            closed = true;
                            subscriptions.close();
                            return publisher.answered().completeOnTimeout(false, CLOSE_MILLIS, MILLISECONDS);
                        },
                        loop)
                .thenCompose(answered -> answered)
                .thenComposeAsync(
                        answered -> {
                            sweeps.cancel(false);
                            publisher.close();
                            return socket.close();
                        },
                        loop);
    }

    /** As {@link #closeAsync}, and waits for up to 3 s unless it is called on the client's event loop. */
    @Override
    public void close() {
        if (loop.isShuttingDown()) {
            return;
        }
        CompletableFuture<Void> gone = closeAsync();
        if (!loop.inEventLoop()) {
            gone.completeOnTimeout(null, CLOSE_MILLIS + 1_000, MILLISECONDS).join();
        }
    }

    private void onLoop(Runnable task) {
        if (loop.inEventLoop()) {
            task.run();
        } else {
            loop.execute(task);
        }
    }

    private final class Inbound implements ReconnectingSocket.Listener {
        @Override
        public void onOpen() {
            router = socket.url();
            subscriptions.onOpen();
            publisher.onOpen();
        }

        @Override
        public void onFrame(Frame frame) {
            String label = frame.text("sub");
            long ref = label == null ? frame.integer("ref", 0) : 0;
            if (label != null) {
                subscriptions.onFrame(label, frame);
            } else if (ref < 0) {
                publisher.onAnswer(ref, frame);
            } else if (frame.type().equals("stale")) {
                // This router has lost Redis, and another may not have.
                socket.reconnect();
            } else if (frame.type().equals("error")) {
                log.warn("The bus router refused a frame: {}", frame.toRefusal().getMessage());
            }
        }

        @Override
        public void onClose(CloseReason reason) {
            router = null;
        }
    }

    public static final class Builder {
        /** A router remembers a client's publishes for five minutes, so an older one could be published twice. */
        private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(4);

        private final Supplier<List<URI>> urls;
        private Supplier<@Nullable String> token = () -> null;
        private @Nullable EventLoop loop;
        private Duration silence = Duration.ofSeconds(5);
        private Duration publishTimeout = Duration.ofSeconds(30);
        private int maxMessageBytes = Limits.DEFAULT.maxMessageBytes();

        private Builder(Supplier<List<URI>> urls) {
            this.urls = urls;
        }

        /** The bearer token, or null for none. It is asked for about once a second, and must not block. */
        public Builder token(Supplier<@Nullable String> supplier) {
            token = supplier;
            return this;
        }

        /** Runs the client, its listeners and its futures on this loop. */
        public Builder loop(EventLoop eventLoop) {
            loop = eventLoop;
            return this;
        }

        /** How long a router may stay silent before the client leaves it: 5 s unless set. */
        public Builder silence(Duration limit) {
            silence = limit;
            return this;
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
    }
}
