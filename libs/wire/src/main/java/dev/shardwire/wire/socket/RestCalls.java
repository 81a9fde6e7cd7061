package dev.shardwire.wire.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * A client's REST calls, to the replicas and with the token of its socket. They need no open socket, as a token may allow
 * them and no socket. One that is not safe to repeat goes to another replica only if it never reached the first.
 */
public final class RestCalls {
    private static final int MAX_RUNNING = 8;
    private static final long MAX_BYTES = 4 << 20;
    private static final long RETRY_MILLIS = 200;
    private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(10);

    /** A short timeout is shared by up to so many replicas, so that one which never answers does not use it up. */
    private static final int MAX_SHARES = 3;

    private static final byte[] EMPTY_OBJECT = "{}".getBytes(UTF_8);

    private final Callbacks callbacks;
    private final ReconnectingSocket.Target target;
    private final Tokens tokens;
    private final Supplier<@Nullable URI> connectedTo;
    private final Duration timeout;
    private final boolean waitOutRefusals;
    private final ByteQuota quota = new ByteQuota(MAX_BYTES);

    // Touched only on the loop.
    private final Queue<Pending> waiting = new ArrayDeque<>();
    private final Set<Pending> running = new HashSet<>();
    private @Nullable RuntimeException closedBy;

    /** The turn of the replica that new calls start with. It moves on from one that fails. */
    private int firstTurn;

    /**
     * @param path with its query, already escaped
     * @param isRepeatable whether a second one would do no harm, and get as good an answer
     */
    public record Request(String method, String path, byte @Nullable [] body, boolean isRepeatable) {
        private int weight() {
            return path.length() + (body == null ? 0 : body.length) + ByteQuota.OVERHEAD_BYTES;
        }
    }

    private record Response(int status, byte[] body) {}

    public RestCalls(Callbacks callbacks, ReconnectingSocket socket, Duration timeout, boolean waitOutRefusals) {
        this(callbacks, socket.target(), socket.tokens(), socket::url, timeout, waitOutRefusals);
    }

    /** For a client that has no socket. */
    public RestCalls(Callbacks callbacks, ReconnectingSocket.Target target, Duration timeout, boolean waitOutRefusals) {
        this(callbacks, target, ReconnectingSocket.tokensOf(callbacks, target), () -> null, timeout, waitOutRefusals);
    }

    private RestCalls(
            Callbacks callbacks,
            ReconnectingSocket.Target target,
            Tokens tokens,
            Supplier<@Nullable URI> connectedTo,
            Duration timeout,
            boolean waitOutRefusals) {
        this.callbacks = callbacks;
        this.target = target;
        this.tokens = tokens;
        this.connectedTo = connectedTo;
        this.timeout = timeout;
        this.waitOutRefusals = waitOutRefusals;
    }

    /** On any thread. The future is the user's own, and fails with a {@link Refusal}. */
    public <T> CompletableFuture<T> call(Request request, Function<Frame, T> read) {
        return handOver(send(request).thenApply(read));
    }

    /** For a call whose answer has no body. */
    public CompletableFuture<Void> call(Request request) {
        return handOver(send(request).thenRun(() -> {}));
    }

    /** The user's own future for one that was made from those of {@link #send}. */
    public <T> CompletableFuture<T> handOver(CompletableFuture<T> result) {
        CompletableFuture<T> unwrapped = new CompletableFuture<>();
        Futures.relay(result, unwrapped);
        return callbacks.copy(unwrapped);
    }

    /** On any thread. The future completes on the loop, with an empty object if the answer has no body. */
    public CompletableFuture<Frame> send(Request request) {
        if (!quota.reserve(request.weight())) {
            return CompletableFuture.failedFuture(
                    new Refusal(429, "queue-full", "Too many REST calls are unanswered. Wait for some of them first."));
        }
        Pending call = new Pending(request);
        callbacks.onLoop(call::begin);
        return call.answer;
    }

    /** On the loop. */
    public void close() {
        close(new IllegalStateException("The client is closed."));
    }

    /** @param why fails the calls that are on their way to the loop. The first reason stays */
    public void close(RuntimeException why) {
        closedBy = closedBy != null ? closedBy : why;
        List<Pending> all = Stream.concat(running.stream(), waiting.stream()).toList();
        waiting.clear();
        all.forEach(call -> call.giveUp("The client was closed."));
    }

    private void startWaiting() {
        while (running.size() < MAX_RUNNING && !waiting.isEmpty()) {
            Pending call = waiting.remove();
            if (!call.answer.isDone()) {
                running.add(call);
                call.turn = firstTurn;
                // Not from here, as a long line of calls that fail at once would overflow the stack.
                callbacks.loop().execute(call::attempt);
            }
        }
    }

    private final class Pending {
        private final Request request;
        private final CompletableFuture<Frame> answer = new CompletableFuture<>();
        private int attempts;
        private int turn;
        private int knownReplicas = 1;
        private boolean mayHaveArrived;
        private String lastCause = "";

        Pending(Request request) {
            this.request = request;
        }

        void begin() {
            Future<?> deadline = callbacks
                    .loop()
                    .schedule(() -> giveUp("No answer came in time."), timeout.toMillis(), MILLISECONDS);
            answer.whenComplete((frame, failure) -> {
                deadline.cancel(false);
                quota.release(request.weight());
                running.remove(this);
                startWaiting();
            });
            if (closedBy != null) {
                answer.completeExceptionally(closedBy);
            } else {
                waiting.add(this);
                startWaiting();
            }
        }

        void giveUp(String why) {
            String outcome = mayHaveArrived && !request.isRepeatable ? " It may have taken effect." : "";
            answer.completeExceptionally(Refusal.unavailable(why + outcome + lastCause));
        }

        void attempt() {
            if (!answer.isDone()) {
                tokens.get().thenCompose(this::exchange).whenCompleteAsync(this::onOutcome, callbacks.loop());
            }
        }

        /** The socket's replica is known to work, so it comes first. */
        private URI nextReplica() {
            URI connected = connectedTo.get();
            if (attempts++ == 0 && connected != null) {
                return connected;
            }
            List<URI> urls = target.urls().get();
            if (urls.isEmpty()) {
                throw Refusal.unavailable("No replica of " + target.service() + " is known.");
            }
            knownReplicas = urls.size();
            return urls.get(Math.floorMod(turn, urls.size()));
        }

        private Duration attemptTimeout() {
            if (!request.isRepeatable || knownReplicas == 1) {
                return ATTEMPT_TIMEOUT;
            }
            Duration share = timeout.dividedBy(Math.min(knownReplicas, MAX_SHARES));
            return share.compareTo(ATTEMPT_TIMEOUT) < 0 ? share : ATTEMPT_TIMEOUT;
        }

        private CompletableFuture<Response> exchange(@Nullable String token) {
            if (answer.isDone()) {
                return CompletableFuture.failedFuture(Refusal.unavailable("The call is over."));
            }
            String base = nextReplica().toString().replaceFirst("/+$", "").replaceFirst("(?i)^ws", "http");
            byte[] body = request.body;
            HttpClient client = Dialer.httpOn(callbacks.loop()).doOnRequest((sent, connection) -> {
                mayHaveArrived = true;
                if (token != null) {
                    sent.header(HttpHeaderNames.AUTHORIZATION, Handshake.bearer(token));
                }
            });
            CompletableFuture<Response> response = new CompletableFuture<>();
            Disposable exchange = client.request(HttpMethod.valueOf(request.method))
                    .uri(base + request.path)
                    .send(body == null ? Mono.empty() : Mono.fromSupplier(() -> Unpooled.wrappedBuffer(body)))
                    .responseSingle((head, content) -> content.asByteArray()
                            .defaultIfEmpty(EMPTY_OBJECT)
                            .map(bytes -> new Response(head.status().code(), bytes)))
                    .timeout(attemptTimeout())
                    .subscribe(response::complete, response::completeExceptionally);
            answer.whenComplete((frame, failure) -> exchange.dispose());
            return response;
        }

        private void onOutcome(@Nullable Response response, @Nullable Throwable failure) {
            if (response == null) {
                Throwable cause = Futures.causeOf(requireNonNull(failure));
                onRefused(cause instanceof Refusal refusal ? refusal : Refusal.unavailable(cause.toString()));
                return;
            }
            try {
                Frame body = Frames.trusted(response.body).single();
                if (response.status / 100 == 2) {
                    answer.complete(body);
                } else {
                    onRefused(body.has("code") ? body.toRefusal() : notOurs(response));
                }
            } catch (Refusal notJson) {
                onRefused(notOurs(response));
            }
        }

        /** A proxy answers so while the service is away. */
        private static Refusal notOurs(Response response) {
            return Refusal.unavailable("The answer had the status " + response.status + ", and was not the service's.");
        }

        private void onRefused(Refusal why) {
            boolean isOutage = why.isUnavailable() || (waitOutRefusals && why.status() == 401);
            if (!isOutage) {
                answer.completeExceptionally(why);
                return;
            }
            lastCause = " " + why.detail();
            if (turn++ == firstTurn) {
                firstTurn = turn;
            }
            if (mayHaveArrived && !request.isRepeatable) {
                giveUp("The call failed.");
            } else {
                callbacks.loop().schedule(this::attempt, RETRY_MILLIS, MILLISECONDS);
            }
        }
    }
}
