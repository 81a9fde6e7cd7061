package dev.shardwire.server.web.socket;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.WireSocket;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** One client's socket: parses on its event loop, and hands what arrives to its {@link SocketEndpoint} in order. */
public final class ClientSocket implements OpenSocket {
    private static final int ANSWER_DEADLINE_MILLIS = 900;

    private final WireSocket socket;
    private final Sockets sockets;
    private final Limits limits;
    private final Executor executor;
    private final boolean hasRuns;
    private final ReadWindow window;
    private final RequestReader reader;
    private final Disposable.Swap expiry = Disposables.swap();
    private volatile Caller caller;
    private volatile boolean draining;

    // Touched only on the executor.
    /** One arrival stands for all the requests of an array, so they share a thread hop. */
    private final Queue<Arrival> arrivals = new ArrayDeque<>(2);

    private @Nullable SocketEndpoint endpoint;
    private @Nullable Runnable endLoginTurn;
    private int holds;

    private interface Arrival {
        /** Does one step, and says whether another is left. */
        boolean step();
    }

    private record ErrorFrame(String type, @Nullable RawJson ref, String code, String detail, int status) {}

    private record Auth(@Nullable String token) {}

    ClientSocket(WireSocket socket, Sockets sockets, Limits limits, Executor executor, Caller caller, boolean hasRuns) {
        this.hasRuns = hasRuns;
        this.socket = socket;
        this.sockets = sockets;
        this.limits = limits;
        this.executor = executor;
        this.caller = caller;
        this.window = sockets.readWindow(socket, caller);
        reader = new RequestReader(this, window, limits);
        socket.sendsFrom(executor);
    }

    public WireSocket socket() {
        return socket;
    }

    /** Whether both ends have agreed to {@linkplain Run runs}. */
    public boolean hasRuns() {
        return hasRuns;
    }

    /** A renewal keeps the subject, and grants no less. */
    public Caller caller() {
        return caller;
    }

    /** Has the socket's event loop read these frames while the executor does other work. See {@link Request#read}. */
    public void readAhead(FrameType<?, ?> type) {
        reader.readAhead(type);
    }

    /**
     * Takes neighbours in an array as the {@linkplain Request#run run} that could have stood for them, which spares the
     * executor most of its work for each.
     *
     * @param runLength how many of four or more frames, from the first on, form a run. Each of them must have {@code data}
     */
    public void joinRuns(ToIntFunction<List<Frame>> runLength) {
        reader.joinRuns(runLength);
    }

    /** Keeps requests, binary frames and the close back until a matching {@link #release}. Call it on the executor. */
    public void hold() {
        holds++;
    }

    /** Any thread may call this. */
    public void release() {
        executor.execute(() -> {
            holds--;
            dispatch();
        });
    }

    /** Sends an {@code error} frame that answers no request, with the fields of a record or map added. */
    public void sendError(Throwable failure, Object fields) {
        socket.send(Json.merge(errorFrame(null, failure), Json.bytes(fields)));
    }

    byte[] errorFrame(@Nullable RawJson ref, Throwable failure) {
        Refusal refusal = sockets.refusals().of(failure);
        return Json.merge(
                Json.bytes(new ErrorFrame("error", ref, refusal.code(), refusal.detail(), refusal.status())),
                Json.bytes(refusal.fields()));
    }

    /** @param endTurn runs once the endpoint takes requests, which it may {@link #hold} back while it logs the client in */
    WireSocket.Listener open(Function<ClientSocket, SocketEndpoint> endpoints, Runnable endTurn) {
        adopt(caller);
        executor.execute(() -> {
            endLoginTurn = endTurn;
            try {
                endpoint = endpoints.apply(this);
            } catch (RuntimeException e) {
                socket.send(errorFrame(null, e));
                socket.close(e instanceof Refusal ? CloseReason.UNAVAILABLE : CloseReason.INTERNAL_ERROR);
            }
            dispatch();
        });
        return new Inbound();
    }

    @Override
    public CompletableFuture<Void> drain() {
        draining = true;
        window.emptied()
                .completeOnTimeout(null, ANSWER_DEADLINE_MILLIS, MILLISECONDS)
                .thenRun(() -> socket.close(CloseReason.RESTARTING));
        return socket.closed();
    }

    @Override
    public CompletableFuture<Void> cut() {
        socket.close(CloseReason.RESTARTING);
        socket.cut();
        return socket.closed();
    }

    @Override
    public CompletableFuture<Void> closed() {
        return socket.closed();
    }

    @Override
    public String remoteAddress() {
        return socket.remoteAddress();
    }

    private void adopt(Caller renewed) {
        caller = renewed;
        expiry.update(renewed.expiry().subscribe(expired -> socket.close(CloseReason.TOKEN_EXPIRED)));
    }

    private void enqueue(Arrival arrival) {
        executor.execute(() -> {
            arrivals.add(arrival);
            dispatch();
        });
    }

    private void enqueue(List<Request> requests) {
        Iterator<Request> next = requests.iterator();
        if (next.hasNext()) {
            enqueue(() -> {
                handle(next.next());
                return next.hasNext();
            });
        }
    }

    /** Queues work that has no request of its own, counting it in the read window until it is done. */
    private void enqueue(int bytes, Runnable work) {
        ReadWindow.Share share = window.take(bytes, 1);
        enqueue(() -> {
            try {
                work.run();
            } catch (RuntimeException e) {
                socket.send(errorFrame(null, e));
            }
            share.done();
            return false;
        });
    }

    private void dispatch() {
        if (holds == 0 && endLoginTurn != null) {
            endLoginTurn.run();
            endLoginTurn = null;
        }
        while (holds == 0 && !arrivals.isEmpty()) {
            if (!arrivals.element().step()) {
                arrivals.remove();
            }
        }
    }

    private void handle(Request request) {
        try {
            request.check();
            switch (request.type()) {
                case "ping" -> {
                    request.frame().allowOnly(List.of("clock"));
                    request.pong(request.frame().get("clock", Boolean.class, false));
                }
                case "auth" -> renew(request);
                default -> endpoint().onRequest(request);
            }
        } catch (RuntimeException e) {
            request.fail(e);
        }
    }

    private SocketEndpoint endpoint() {
        if (endpoint == null) {
            throw Refusal.unavailable("This socket was refused, and is closing.");
        }
        return endpoint;
    }

    private void renew(Request request) {
        String token = request.frame().as(Auth.class).token();
        if (token == null) {
            throw Refusal.missing("token");
        }
        request.holdLaterRequests();
        sockets.tokens()
                .verify(token)
                .doOnNext(renewed -> {
                    if (!renewed.canRenew(caller)) {
                        throw Refusal.forbidden(
                                "A renewal must have the same 'sub' and grant no less. Open a new socket for this token.");
                    }
                    adopt(renewed);
                })
                .subscribe(renewed -> request.ok(), request::fail);
    }

    private final class Inbound implements WireSocket.Listener {
        @Override
        public void onText(byte[] text) {
            if (draining) {
                return;
            }
            try {
                enqueue(reader.read(text));
            } catch (Refusal malformed) {
                enqueue(0, () -> socket.send(errorFrame(null, malformed)));
            }
        }

        @Override
        public void onBinary(byte[] frame) {
            if (draining) {
                return;
            }
            try {
                if (frame.length > limits.maxMessageBytes()) {
                    throw limits.tooLarge("The frame");
                }
                if (hasRuns) {
                    enqueue(List.of(reader.read(new Run(frame))));
                } else {
                    enqueue(frame.length, () -> endpoint().onBinary(frame));
                }
            } catch (Refusal unreadable) {
                enqueue(0, () -> socket.send(errorFrame(null, unreadable)));
            }
        }

        @Override
        public void onClose(CloseReason reason) {
            expiry.dispose();
            sockets.onClose(ClientSocket.this, reason);
            enqueue(0, () -> {
                if (endpoint != null) {
                    endpoint.onClose(reason);
                }
            });
        }
    }
}
