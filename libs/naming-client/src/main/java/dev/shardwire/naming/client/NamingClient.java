package dev.shardwire.naming.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.RestCalls;
import dev.shardwire.wire.socket.ServiceClient;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Registers instances with the naming service and keeps a {@link View} of the registry, through dropped connections,
 * restarts and the loss of Redis. Any thread may call it. Listeners and the callbacks of futures run off its event
 * loop, in order, and may wait for its answers. Closing it ends the session, which removes its entries at once.
 *
 * <pre>{@code
 * NamingClient naming = NamingClient.to(URI.create("http://localhost:8081")).watch("zone").start();
 * naming.register(Registration.of("chat", "chat-1", "10.0.0.7:7000"));
 * List<Entry> zones = naming.view().instances("zone");
 * }</pre>
 */
public final class NamingClient extends ServiceClient {
    private final @Nullable List<String> watch;
    private final Listeners listeners;
    private final Session session;

    private NamingClient(Builder builder) {
        super(builder, Duration.ofSeconds(2));
        watch = builder.watch;
        listeners = new Listeners(callbacks.listeners());
        builder.listeners.forEach(listeners::add);
        session = new Session(callbacks, builder.replicas(), watch, listeners, restTimeout, waitOutRefusals);
    }

    /** @param urls the replicas' base URLs, or that of a load balancer in front of them */
    public static Builder to(List<URI> urls) {
        return new Builder(checked(urls, "http://localhost:8081"));
    }

    public static Builder to(URI... urls) {
        return to(List.of(urls));
    }

    public View view() {
        return session.view;
    }

    /** Whether the view holds this service's instances, provided that the token may read them. */
    public boolean watches(String service) {
        String name = InstanceId.normal(service);
        return watch == null
                ? !name.equals(Services.P2P_PEER)
                : watch.stream().map(InstanceId::normal).anyMatch(name::equals);
    }

    /**
     * Completes when the view first holds the registry's entries. It waits out any outage, and fails if the service
     * refuses this client; a later call tries again.
     */
    public CompletableFuture<Void> ready() {
        CompletableFuture<Void> synced = callbacks.copy(session.firstSync());
        if (!synced.isDone()) {
            callbacks.onLoop(session::dialSoonIfRefused);
        }
        return synced;
    }

    /**
     * Claims an entry, displacing any other owner, or changes one of ours. The client keeps it registered until {@link
     * #unregister} or {@link #close}.
     *
     * @return where in history the entry was written. It waits out any outage, fails with a {@link Refusal} such as
     *     {@code not-unique} or {@code unauthorized}, and is cancelled if the entry is unregistered first.
     */
    public CompletableFuture<Cursor> register(Registration registration) {
        return call(acknowledged -> session.registrar.register(registration, acknowledged));
    }

    /**
     * As {@link #register}, but it leaves an entry that this client has held to any successor, even one that it has yet to
     * hear of. Repeat it in {@link NamingListener#onReclaimed}.
     *
     * @return whether the entry was written
     */
    public CompletableFuture<Boolean> registerUnlessSuperseded(Registration registration) {
        return call(written -> session.registrar.registerUnlessSuperseded(registration, written));
    }

    /** Gives an entry up, also a superseded one. It never removes another owner's entry. */
    public CompletableFuture<Void> unregister(String service, String id) {
        InstanceId instance = new InstanceId(service, id);
        return call(done -> session.registrar.unregister(instance, done));
    }

    /**
     * Asks the registry itself, which sees every change acknowledged so far, for an entry of any service. A replica that
     * is cut off from Redis gives the entry as it last knew it, and fails as {@code unavailable} rather than say none.
     */
    public CompletableFuture<Optional<Entry>> lookup(String service, String id) {
        InstanceId instance = new InstanceId(service, id);
        return call(found -> session.lookups.add(instance, found));
    }

    /**
     * Makes any owner's entry {@code draining}, until {@link #undrain} or the end of the entry.
     *
     * @return the entry. It fails as {@code not-found} if there is none, and as {@code unavailable} after {@code restTimeout}
     */
    public CompletableFuture<Entry> drain(String service, String id) {
        return patch(service, id, "{\"status\":\"draining\"}");
    }

    /** Gives a {@linkplain #drain drained} entry its owner's status again. */
    public CompletableFuture<Entry> undrain(String service, String id) {
        return patch(service, id, "{\"status\":null}");
    }

    /** The listener hears of later changes only; one given to the builder hears of all. */
    public void addListener(NamingListener listener) {
        listeners.add(listener);
    }

    /** It is not called again. If another thread is calling it now, this waits up to a second for that. */
    public void removeListener(NamingListener listener) {
        listeners.remove(listener);
    }

    @Override
    protected CompletableFuture<Void> disconnect() {
        return session.close();
    }

    private CompletableFuture<Entry> patch(String service, String id, String body) {
        String path = "/v1/services/%s/instances/%s".formatted(escape(service), escape(id));
        return session.rest.call(
                new RestCalls.Request("PATCH", path, body.getBytes(UTF_8), true), entry -> entry.read(Entry.class));
    }

    private static String escape(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    private <T> CompletableFuture<T> call(Consumer<CompletableFuture<T>> start) {
        Refusal overflow = callbacks.overflow();
        if (overflow != null) {
            return CompletableFuture.failedFuture(overflow);
        }
        return callbacks.call(result -> {
            if (isClosed()) {
                throw new IllegalStateException("The naming client is closed.");
            }
            start.accept(result);
            session.dialSoonIfRefused();
        });
    }

    public static final class Builder extends Options<Builder> {
        private final List<URI> urls;
        private final List<NamingListener> listeners = new ArrayList<>();
        private @Nullable List<String> watch;

        private Builder(List<URI> urls) {
            this.urls = urls;
        }

        /** Watches only these services, or none. Without this call: every service but {@code p2p-peer}. */
        public Builder watch(Collection<String> services) {
            watch = List.copyOf(services);
            return this;
        }

        public Builder watch(String... services) {
            return watch(List.of(services));
        }

        public Builder listener(NamingListener listener) {
            listeners.add(listener);
            return this;
        }

        /** Starts connecting, and returns without waiting for the service. */
        public NamingClient start() {
            NamingClient client = new NamingClient(this);
            client.session.start();
            return client;
        }

        private ReconnectingSocket.Target replicas() {
            return target("the naming service", () -> urls, "/v1/ws?batch=true");
        }
    }
}
