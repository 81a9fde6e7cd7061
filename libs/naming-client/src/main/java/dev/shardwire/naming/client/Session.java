package dev.shardwire.naming.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.RestCalls;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session with the naming service, over whichever replica answers. It lives on one event loop. */
final class Session implements ReconnectingSocket.Listener, Registrar.Connection {
    private static final Logger log = LoggerFactory.getLogger(Session.class);
    private static final long TICK_MS = 100;
    private static final long RETRY_MS = 2_000;

    /** Long enough for a stale replica to hand a new client what it knows. */
    private static final long LEAVE_AFTER_MS = 250;

    /** A longer gap means that this process was paused, and could not have heard anybody return. */
    private static final long MAX_STEP_MS = 1_000;

    final RegistryView view = new RegistryView();
    final Registrar registrar;
    final Lookups lookups;

    final RestCalls rest;

    private final ReconnectingSocket socket;
    private final String id = UUID.randomUUID().toString();
    private final EventLoop loop;
    private final @Nullable List<String> watch;
    private final Listeners listeners;
    private final boolean waitOutRefusals;
    private final Future<?> ticks;
    private volatile CompletableFuture<Void> firstSync = new CompletableFuture<>();
    private @Nullable Future<?> leaving;
    private long attempt;
    private long viewTimeMs = nowMs();
    private boolean announcedCurrent;
    private boolean refusalLogged;
    private boolean refused;

    Session(
            Callbacks callbacks,
            ReconnectingSocket.Target target,
            @Nullable List<String> watch,
            Listeners listeners,
            Duration restTimeout,
            boolean waitOutRefusals) {
        this.loop = callbacks.loop();
        this.waitOutRefusals = waitOutRefusals;
        this.watch = watch;
        this.listeners = listeners;
        this.registrar = new Registrar(this, listeners);
        this.socket = new ReconnectingSocket(callbacks, target, this);
        this.lookups = new Lookups(socket, !waitOutRefusals);
        this.rest = new RestCalls(callbacks, socket, restTimeout, waitOutRefusals);
        this.ticks = loop.scheduleWithFixedDelay(this::advanceView, TICK_MS, TICK_MS, MILLISECONDS);
    }

    /** Any thread may call this. */
    void start() {
        socket.start();
    }

    CompletableFuture<Void> close() {
        ticks.cancel(false);
        registrar.close();
        lookups.close();
        rest.close();
        firstSync.cancel(false);
        return socket.close();
    }

    /** Completes at the first sync, or fails if the next attempt to connect is refused. */
    CompletableFuture<Void> firstSync() {
        return firstSync;
    }

    /** Each call gets the answer to a new attempt, since the token may have been put right. */
    void dialSoonIfRefused() {
        if (refused) {
            socket.dialSoon();
        }
    }

    @Override
    public void onOpen() {
        Optional<Cursor> cursor = view.cursor();
        Hello hello = new Hello(
                id,
                ++attempt,
                cursor.map(Cursor::epoch).orElse(null),
                cursor.map(Cursor::revision).orElse(null),
                watch,
                true);
        lookups.onOpen();
        socket.request(Json.frame("hello", hello)).whenComplete((ok, failure) -> {
            if (failure instanceof Refusal refusal) {
                onHelloRefused(refusal);
            } else {
                refusalLogged = false;
                refused = false;
                if (leaving == null) {
                    registrar.onOpen();
                }
                lookups.onHelloAnswered();
            }
        });
    }

    @Override
    public void onFrame(Frame frame) {
        switch (frame.type()) {
            case "sync" -> onSync(frame.read(Sync.class));
            case "stale" -> {
                advanceView();
                view.onStale();
                announceCurrent();
                leave();
            }
            case "superseded" -> registrar.onSuperseded(frame.read(InstanceId.class));
            case "overridden" -> registrar.onOverridden(frame.read(InstanceId.class), frame.read(Overridden.class));
            case "vacant" -> registrar.onVacant(frame.read(InstanceId.class));
            default -> log.debug("Ignored a frame from the naming service: {}", frame);
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        if (leaving != null) {
            leaving.cancel(false);
            leaving = null;
        }
        registrar.onUnusable();
        view.onDisconnected();
        announceCurrent();
    }

    @Override
    public void onUnreachable(Refusal why) {
        if (waitOutRefusals) {
            // The cause is this program's own business, and callers may pass a refusal on.
            lookups.onNotAdmitted(Refusal.unavailable("Not connected to the naming service."));
            return;
        }
        refused = !why.isUnavailable();
        lookups.onNotAdmitted(why);
        if (refused) {
            failFirstSync(why);
            registrar.onClientRefused(why);
        }
    }

    @Override
    public CompletableFuture<Frame> request(byte[] frame) {
        return socket.request(frame);
    }

    @Override
    public void leave() {
        registrar.onUnusable();
        if (leaving == null && socket.socket() != null) {
            leaving = loop.schedule(this::move, LEAVE_AFTER_MS, MILLISECONDS);
        }
    }

    @Override
    public void later(Runnable retry) {
        loop.schedule(retry, RETRY_MS, MILLISECONDS);
    }

    /** The replica may have caught up meanwhile. Callers have then been told that all is well. */
    private void move() {
        if (view.isCurrent()) {
            lookups.onMoving();
        }
        socket.reconnect();
    }

    private void onHelloRefused(Refusal refusal) {
        if (!refusal.isUnavailable() && !refusalLogged) {
            refusalLogged = true;
            log.error("The naming service refused this client, which will keep trying: {}", refusal.getMessage());
        }
        leave();
        boolean mayPass = refusal.status() == 409 || refusal.status() == 429 || refusal.status() >= 500;
        if (mayPass) {
            lookups.onHelloAnswered();
        } else {
            onUnreachable(refusal);
        }
    }

    /** Later callers wait for a later attempt. */
    private void failFirstSync(Refusal why) {
        CompletableFuture<Void> failing = firstSync;
        if (!failing.isDone()) {
            firstSync = new CompletableFuture<>();
            failing.completeExceptionally(why);
        }
    }

    private void onSync(Sync sync) {
        advanceView();
        listeners.tellChanges(view.onSync(sync));
        if (!sync.more()) {
            listeners.tell(listener -> listener.onSync(sync.mode()));
            announceCurrent();
            firstSync.complete(null);
        }
    }

    private void advanceView() {
        long now = nowMs();
        long elapsed = now - viewTimeMs;
        viewTimeMs = now;
        listeners.tellChanges(view.advance(Math.min(elapsed, MAX_STEP_MS)));
    }

    private void announceCurrent() {
        boolean current = view.isCurrent();
        if (current != announcedCurrent) {
            announcedCurrent = current;
            listeners.tell(listener -> listener.onCurrent(current));
        }
    }

    private static long nowMs() {
        return NANOSECONDS.toMillis(System.nanoTime());
    }

    /** @param more that the registrations follow as frames of their own */
    private record Hello(
            String session,
            long attempt,
            @Nullable String epoch,
            @Nullable Long revision,
            @Nullable List<String> watch,
            boolean more) {}
}
