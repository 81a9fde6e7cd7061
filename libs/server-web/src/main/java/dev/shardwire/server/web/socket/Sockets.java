package dev.shardwire.server.web.socket;

import static java.util.Objects.requireNonNullElse;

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
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.Paced;
import dev.shardwire.wire.socket.SocketSettings;
import dev.shardwire.wire.socket.WireSocket;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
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
    private final Set<OpenSocket> open = ConcurrentHashMap.newKeySet();
    /** No longer open, and still connected. */
    private final Set<OpenSocket> closing = ConcurrentHashMap.newKeySet();

    private final Pool unanswered;

    private interface Opener {
        void open(Connection connection, Runnable endTurn);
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

    /** As {@link #accept}, and agrees to {@linkplain Run runs} in both directions if the client offers them. */
    public Mono<Void> acceptWithRuns(
            ServerWebExchange exchange,
            Caller caller,
            Executor executor,
            Function<ClientSocket, SocketEndpoint> endpoint) {
        if (Boolean.parseBoolean(exchange.getRequest().getHeaders().getFirst(Run.HEADER))) {
            exchange.getResponse().getHeaders().set(Run.HEADER, "true");
        }
        return accept(exchange, caller, executor, endpoint);
    }

    /** For a socket between services, whose frames wrap a whole message and so need wider limits. */
    public Mono<Void> accept(
            ServerWebExchange exchange,
            Caller caller,
            Executor executor,
            Limits limits,
            Function<ClientSocket, SocketEndpoint> endpoint) {
        requireHandshake(exchange.getRequest().getHeaders());
        requireRoom();
        SocketSettings socketSettings = new SocketSettings(
                true,
                wantsBatches(exchange.getRequest()) ? SocketSettings.CLIENT_MAX_BYTES : 0,
                TRANSPORT_CAP_FACTOR * limits.maxMessageBytes(),
                settings.maxUnsentSize().toBytes(),
                settings.silence());
        exchange.getResponse()
                .getHeaders()
                .set(SocketSettings.LIMIT_HEADER, Integer.toString(limits.maxMessageBytes()));
        boolean hasRuns = exchange.getResponse().getHeaders().containsHeader(Run.HEADER);
        Opener opener = (connection, endTurn) -> WireSocket.attach(connection, socketSettings, socket -> {
            ClientSocket client = new ClientSocket(socket, this, limits, executor, caller, hasRuns);
            add(client);
            return client.open(endpoint, endTurn);
        });
        return upgrade(
                exchange, WebsocketServerSpec.builder().maxFramePayloadLength(socketSettings.maxFrameBytes()), opener);
    }

    /**
     * Completes the handshake for another protocol, which logs its client in afterwards and then calls {@link #add}.
     *
     * @param subprotocols a client that offers any must offer one of these
     * @param attach is called on the connection's event loop
     */
    public Mono<Void> acceptOther(ServerWebExchange exchange, List<String> subprotocols, Consumer<Connection> attach) {
        requireHandshake(exchange.getRequest().getHeaders());
        int maxFrameBytes = TRANSPORT_CAP_FACTOR * settings.limits().maxMessageBytes();
        var spec = WebsocketServerSpec.builder().maxFramePayloadLength(maxFrameBytes);
        String offered = exchange.getRequest().getHeaders().getFirst("Sec-WebSocket-Protocol");
        // With no subprotocol agreed of those that it is given, Reactor Netty leaves the socket open and unattended.
        if (offered != null) {
            spec.protocols(Stream.of(offered.split(","))
                    .map(String::trim)
                    .filter(subprotocols::contains)
                    .findFirst()
                    .orElseThrow(() -> Refusal.badRequest("Offer the subprotocol " + subprotocols.get(0) + ".")));
        }
        return upgrade(exchange, spec, (connection, endTurn) -> {
            endTurn.run();
            attach.accept(connection);
        });
    }

    /** Refuses one more socket if the replica is full or stopping. */
    public void requireRoom() {
        if (draining.isDraining()) {
            throw Refusal.unavailable("This replica is stopping. Try another.");
        }
        if (open.size() >= settings.maxSockets()) {
            throw Refusal.tooMany(
                    "This replica has " + settings.maxSockets() + " sockets, its shardwire.limits.max-sockets.");
        }
    }

    /** Counts it until {@link #onClose}. */
    public void add(OpenSocket client) {
        open.add(client);
        if (draining.isDraining()) {
            client.drain();
        }
    }

    /** A subject's sockets have one share between them, so opening more gains it nothing. */
    public ReadWindow readWindow(Paced socket, Caller caller) {
        return new ReadWindow(socket, unanswered, requireNonNullElse(caller.subject(), socket));
    }

    Tokens tokens() {
        return tokens;
    }

    Refusals refusals() {
        return refusals;
    }

    public void onClose(OpenSocket client, CloseReason reason) {
        closing.add(client);
        open.remove(client);
        client.closed().thenRun(() -> closing.remove(client));
        // A client chooses its own code and reason, so only known ones become labels.
        String label = COUNTED.stream()
                .filter(known -> known.code() == reason.code())
                .map(CloseReason::reason)
                .findAny()
                .orElse("other");
        meters.counter("shardwire.socket.closes", "reason", label).increment();
        if (reason.equals(CloseReason.SLOW_CONSUMER)) {
            drops.record(reason.reason(), "socket " + client.remoteAddress());
        }
    }

    /** None may be left for the web server's shutdown, which logs a stack trace for each socket that closes under it. */
    private Mono<Void> closeAll() {
        return awaitEach(OpenSocket::drain).take(CLOSING_HANDSHAKES).then(awaitEach(OpenSocket::cut));
    }

    private Mono<Void> awaitEach(Function<OpenSocket, CompletableFuture<Void>> close) {
        return Mono.fromFuture(() -> CompletableFuture.allOf(
                Stream.of(open, closing).flatMap(Set::stream).map(close).toArray(CompletableFuture[]::new)));
    }

    private static Mono<Void> upgrade(ServerWebExchange exchange, WebsocketServerSpec.Builder spec, Opener opener) {
        HttpServerResponse response = ServerHttpResponseDecorator.getNativeResponse(exchange.getResponse());
        return exchange.getResponse()
                .setComplete()
                .then(Mono.defer(() -> response.sendWebsocket(
                        (in, out) -> Mono.create(closed -> in.withConnection(connection -> {
                            opener.open(connection, Logins.takeTurn(connection.channel()));
                            connection.channel().closeFuture().addListener(done -> closed.success());
                        })),
                        spec.build())));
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
