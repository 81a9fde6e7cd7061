package dev.shardwire.server.web.socket;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Tokens;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.server.web.request.Logins;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Binding;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.SocketSettings;
import dev.shardwire.wire.socket.WireSocket;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.WebsocketServerSpec;

/**
 * All of this replica's client sockets. An endpoint is an ordinary {@code @GetMapping} that checks its caller and query,
 * and returns {@link #accept}.
 */
public final class Sockets {
    /** Up to this many times the limit, an oversized frame is read and answered; past it the socket closes with 1009. */
    private static final int TRANSPORT_CAP_FACTOR = 4;

    /** How long a stopping replica waits for its clients' close frames. */
    private static final Duration CLOSING_HANDSHAKES = Duration.ofMillis(1_300);

    private static final List<CloseReason> COUNTED = List.of(
            CloseReason.NORMAL,
            CloseReason.LOST,
            CloseReason.TOO_LARGE,
            CloseReason.INTERNAL_ERROR,
            CloseReason.RESTARTING,
            CloseReason.UNAVAILABLE,
            CloseReason.SILENT,
            CloseReason.SLOW_CONSUMER,
            CloseReason.TOKEN_EXPIRED,
            CloseReason.SUPERSEDED);

    private final LimitSettings settings;
    private final Tokens tokens;
    private final Refusals refusals;
    private final Draining draining;
    private final Drops drops;
    private final MeterRegistry meters;
    private final Set<ClientSocket> open = ConcurrentHashMap.newKeySet();
    /** No longer open, and still connected. */
    private final Set<ClientSocket> closing = ConcurrentHashMap.newKeySet();

    private final Pool unanswered;

    private interface Opener {
        WireSocket.Listener open(WireSocket socket, Runnable endTurn);
    }

    public Sockets(
            LimitSettings settings,
            Tokens tokens,
            Refusals refusals,
            Draining draining,
            Drops drops,
            MemoryBudget budget,
            MeterRegistry meters) {
        this.settings = settings;
        this.tokens = tokens;
        this.refusals = refusals;
        this.draining = draining;
        this.drops = drops;
        this.meters = meters;
        unanswered = budget.pool("requests", budget.heapBytes() / 8);
        meters.gaugeCollectionSize("shardwire.sockets", List.of(), open);
        drops.expect(CloseReason.SLOW_CONSUMER.reason());
        draining.toCloseSockets(this::closeAll);
    }

    /**
     * Completes the handshake.
     *
     * @param executor runs one task at a time, in order; the endpoint is made and called on it
     */
    public Mono<Void> accept(
            ServerWebExchange exchange,
            Caller caller,
            Executor executor,
            Function<ClientSocket, SocketEndpoint> endpoint) {
        return accept(exchange, caller, executor, settings.limits(), endpoint);
    }

    /** For a socket between services, whose frames wrap a whole message and so need wider limits. */
    public Mono<Void> accept(
            ServerWebExchange exchange,
            Caller caller,
            Executor executor,
            Limits limits,
            Function<ClientSocket, SocketEndpoint> endpoint) {
        requireHandshake(exchange.getRequest().getHeaders());
        if (draining.isDraining()) {
            throw Refusal.unavailable("This replica is stopping. Try another.");
        }
        if (open.size() >= settings.maxSockets()) {
            throw Refusal.tooMany(
                    "This replica has " + settings.maxSockets() + " sockets, its shardwire.limits.max-sockets.");
        }
        SocketSettings socketSettings = new SocketSettings(
                wantsBatches(exchange.getRequest()),
                TRANSPORT_CAP_FACTOR * limits.maxMessageBytes(),
                settings.maxUnsentSize().toBytes(),
                settings.silence());
        Opener opener = (socket, endTurn) -> {
            ClientSocket client = new ClientSocket(socket, this, limits, executor, caller);
            open.add(client);
            if (draining.isDraining()) {
                client.drain();
            }
            return client.open(endpoint, endTurn);
        };
        HttpServerResponse response = ServerHttpResponseDecorator.getNativeResponse(exchange.getResponse());

        return exchange.getResponse().setComplete().then(Mono.defer(() -> upgrade(response, socketSettings, opener)));
    }

    Tokens tokens() {
        return tokens;
    }

    Refusals refusals() {
        return refusals;
    }

    Pool unanswered() {
        return unanswered;
    }

    void onClose(ClientSocket client, CloseReason reason) {
        closing.add(client);
        open.remove(client);
        client.socket().closed().thenRun(() -> closing.remove(client));
        // A client chooses its own code and reason, so only known ones become labels.
        String label = COUNTED.stream()
                .filter(known -> known.code() == reason.code())
                .map(CloseReason::reason)
                .findAny()
                .orElse("other");
        meters.counter("shardwire.socket.closes", "reason", label).increment();
        if (reason.equals(CloseReason.SLOW_CONSUMER)) {
            drops.record(reason.reason(), "socket " + client.socket().remoteAddress());
        }
    }

    /** None may be left for the web server's shutdown, which logs a stack trace for each socket that closes under it. */
    private Mono<Void> closeAll() {
        return awaitEach(ClientSocket::drain).take(CLOSING_HANDSHAKES).then(awaitEach(ClientSocket::cut));
    }

    private Mono<Void> awaitEach(Function<ClientSocket, CompletableFuture<Void>> close) {
        return Mono.fromFuture(() -> CompletableFuture.allOf(
                Stream.of(open, closing).flatMap(Set::stream).map(close).toArray(CompletableFuture[]::new)));
    }

    private static Mono<Void> upgrade(HttpServerResponse response, SocketSettings settings, Opener opener) {
        return response.sendWebsocket(
                (in, out) -> Mono.create(closed -> in.withConnection(connection -> {
                    Runnable endTurn = Logins.takeTurn(connection.channel());
                    WireSocket.attach(connection, settings, socket -> opener.open(socket, endTurn))
                            .closed()
                            .thenRun(closed::success);
                })),
                WebsocketServerSpec.builder()
                        .maxFramePayloadLength(settings.maxFrameBytes())
                        .build());
    }

    private static void requireHandshake(HttpHeaders headers) {
        boolean isHandshake = "websocket".equalsIgnoreCase(headers.getUpgrade())
                && headers.getConnection().stream().anyMatch("upgrade"::equalsIgnoreCase)
                && headers.containsHeader("Sec-WebSocket-Key")
                && "13".equals(headers.getFirst("Sec-WebSocket-Version"));
        if (!isHandshake) {
            throw new Refusal(
                    400,
                    "upgrade-required",
                    "This path is a WebSocket. Open it with a ws:// client, and let any proxy pass the Upgrade header.");
        }
    }

    private static boolean wantsBatches(ServerHttpRequest request) {
        String batch = request.getQueryParams().getFirst("batch");
        if (batch != null && !batch.matches("(?i)true|false")) {
            throw Binding.mustBe("batch", boolean.class);
        }
        return Boolean.parseBoolean(batch);
    }
}
