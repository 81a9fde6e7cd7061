package dev.shardwire.bus.mqtt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.api.Grants;
import dev.shardwire.bus.mqtt.client.Client;
import dev.shardwire.bus.mqtt.client.Context;
import dev.shardwire.bus.mqtt.client.Output;
import dev.shardwire.bus.mqtt.packet.Dialect;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.MqttSocket;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.bus.mqtt.session.Sender;
import dev.shardwire.bus.mqtt.session.SessionName;
import dev.shardwire.bus.mqtt.session.SessionState;
import dev.shardwire.bus.mqtt.session.StoredSession;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.socket.OpenSocket;
import dev.shardwire.server.web.socket.ReadWindow;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.CloseReason;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** One MQTT connection, from its first byte until Redis knows that it has ended. It belongs to the state loop. */
final class Connection implements MqttSocket.Listener, OpenSocket {
    private final Connections all;
    private final MqttSocket socket;
    private final StateLoop loop;
    private final Turns turns = new Turns(this::turnOf, this::start, this::end);

    /** For the CONNECT, and then for the token. */
    private final Disposable.Swap deadline = Disposables.swap();

    private final CompletableFuture<Void> sessionClosed = new CompletableFuture<>();
    private volatile @Nullable ReadWindow window;
    private @Nullable Packets packets;
    private @Nullable StoredSession session;
    private @Nullable Client client;
    private long expirySeconds;

    private boolean isAccepted;
    private boolean isOver;

    Connection(Connections all, MqttSocket socket) {
        this.all = all;
        this.socket = socket;
        loop = all.clients().loop();
        Mono<MqttRefusal> late = Mono.delay(all.limits().silence())
                .map(tick -> new MqttRefusal(Reason.SERVER_UNAVAILABLE, "The login took too long."));
        deadline.update(Mono.firstWithSignal(late, all.draining().started().map(started -> stopping()))
                .subscribe(this::onFault));
    }

    @Override
    public void onPackets(List<Packet> arrived, int bytes) {
        ReadWindow current = window;
        Runnable done = current == null ? () -> {} : current.take(bytes, arrived.size())::done;
        onStateLoop(() -> {
            for (Packet packet : arrived) {
                if (packet instanceof Packet.Ack ack && isAccepted && !isOver) {
                    requireNonNull(client).acknowledge(ack);
                    done.run();
                } else {
                    if (packet instanceof Packet.Disconnect leaving
                            && !leaving.sendsWill()
                            && isAccepted
                            && turns.isBusy()) {
                        // A takeover may come before its turn.
                        requireNonNull(session).withdrawWill();
                    }
                    turns.add(packet, done);
                }
            }
        });
    }

    @Override
    public void onFault(MqttRefusal why) {
        onStateLoop(() -> end(why));
    }

    @Override
    public CompletableFuture<Void> drain() {
        socket.breakOff(stopping());
        return closed();
    }

    @Override
    public CompletableFuture<Void> cut() {
        socket.cut();
        return socket.closed();
    }

    /** A stopping replica waits for this, so it includes the will. */
    @Override
    public CompletableFuture<Void> closed() {
        return CompletableFuture.allOf(sessionClosed, socket.closed());
    }

    @Override
    public String remoteAddress() {
        return socket.remoteAddress();
    }

    private Client.Turn turnOf(Packet packet) {
        return client == null ? Client.Turn.ALONE : client.turnOf(packet);
    }

    private CompletableFuture<?> start(Packet packet) {
        if (packet instanceof Packet.Connect connect) {
            packets = new Packets(connect.dialect());

            return all.authenticator().logIn(connect, socket.loop(), identity -> open(connect, identity));
        } else if (packet instanceof Packet.Broken broken) {
            throw broken.why();
        } else if (packet instanceof Packet.Disconnect disconnect) {
            leave(disconnect);
        } else if (packet instanceof Packet.Closed) {
            close(new byte[0], /* sendsWill= */ true, CloseReason.LOST);
        } else {
            return requireNonNull(client).start(packet);
        }
        return CompletableFuture.completedFuture(true);
    }

    private CompletableFuture<?> open(Packet.Connect connect, Authenticator.Identity identity) {
        requireNotOver();
        all.sockets().requireRoom();
        String clientId = connect.clientId().isEmpty() ? UUID.randomUUID().toString() : connect.clientId();
        var name = new SessionName(
                identity.busId(), clientId, requireNonNullElse(identity.caller().subject(), ""));
        var opening = new StoredSession(all.stores().of(identity.replica()), name, this::end);
        session = opening;
        expirySeconds = boundedExpiry(connect.expirySeconds());
        all.sockets().add(this);
        return opening.open(connect, expirySeconds).thenCompose(state -> resume(connect, identity, opening, state));
    }

    private CompletableFuture<?> resume(
            Packet.Connect connect, Authenticator.Identity identity, StoredSession opened, SessionState state) {
        requireNotOver();
        Caller caller = identity.caller();

        byte[] connAck = requireNonNull(packets)
                .connAck(new Packets.Terms(
                        state.isPresent(),
                        all.clients().limits().maxMessageBytes(),
                        connect.clientId().isEmpty() ? opened.name().clientId() : null,
                        expirySeconds == connect.expirySeconds() ? null : expirySeconds));
        Replica replica = identity.replica();
        var output = new Output(
                socket,
                loop,
                replica.dispatcher().memoryFor(caller.subject()),
                all.limits().fullAtBytes());
        Output.Hold answer = output.hold();
        Grant grant = Grants.of(caller);
        var sender = new Sender(replica, opened.name(), grant, Grants.pendingWrites(caller));
        client = new Client(
                new Context(
                        all.clients(),
                        replica,
                        caller,
                        grant,
                        opened,
                        state.queueId(),
                        sender,
                        connect.dialect(),
                        packets,
                        output,
                        this::end),
                state.received());
        return client.resume(state).thenRun(() -> {
            requireNotOver();
            isAccepted = true;
            all.meters().count(1);
            answer.release(connAck);
            if (!state.isPresent() && state.queueId() != null) {
                opened.confirm();
            }
            window = all.sockets().readWindow(socket, caller);
            socket.loggedIn(connect.keepAliveSeconds());
            deadline.update(caller.expiry()
                    .subscribe(expired -> onFault(new MqttRefusal(
                            Reason.MAXIMUM_CONNECT_TIME, "The token has expired. Connect with a new one."))));
        });
    }

    private long boundedExpiry(long askedSeconds) {
        return Math.min(askedSeconds, all.settings().maxSessionExpiry().toSeconds());
    }

    private void leave(Packet.Disconnect disconnect) {
        if (disconnect.expirySeconds() > 0 && expirySeconds == 0) {
            throw MqttRefusal.protocolError("A session that was to end with its connection cannot get an expiry now.");
        } else if (disconnect.expirySeconds() >= 0) {
            expirySeconds = boundedExpiry(disconnect.expirySeconds());
        }
        close(new byte[0], disconnect.sendsWill(), CloseReason.NORMAL);
    }

    private void end(Throwable failure) {
        if (isOver) {
            return;
        }
        MqttRefusal why = all.clients().refusals().apply(failure);
        all.meters().disconnected(why.reason());
        Dialect dialect = socket.plainDialect();
        if (dialect.level() > 0 && !dialect.isVersion5() && why.reason() != Reason.SERVER_SHUTTING_DOWN) {
            String who = session == null
                    ? "at " + remoteAddress()
                    : Refusal.quote(session.name().clientId());
            all.clients().drops().explain("Disconnected the MQTT 3 client " + who + ": " + why.detail());
        }
        Packets writer = packets != null ? packets : new Packets(dialect);
        byte[] last = isAccepted ? writer.disconnect(why) : writer.connAck(why);
        close(last, /* sendsWill= */ true, closeReasonOf(why));
    }

    private void close(byte[] lastPacket, boolean sendsWill, CloseReason reason) {
        isOver = true;
        deadline.dispose();
        turns.close();
        all.meters().count(isAccepted ? -1 : 0);
        if (client != null) {
            client.close();
        }
        socket.close(lastPacket);
        if (session != null) {
            all.sockets().onClose(this, reason);
            session.close(expirySeconds, sendsWill && isAccepted).thenRun(() -> sessionClosed.complete(null));
        }
    }

    private void requireNotOver() {
        if (isOver) {
            throw Refusal.unavailable("The connection has closed.");
        }
    }

    private void onStateLoop(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException stopped) {
            socket.cut();
        }
    }

    private static MqttRefusal stopping() {
        return new MqttRefusal(Reason.SERVER_SHUTTING_DOWN, "This replica is stopping. Try another.");
    }

    /** As the meter of all sockets counts it. */
    private static CloseReason closeReasonOf(MqttRefusal why) {
        return switch (why.reason()) {
            case SERVER_SHUTTING_DOWN -> CloseReason.RESTARTING;
            case SERVER_BUSY -> CloseReason.UNAVAILABLE;
            case KEEP_ALIVE_TIMEOUT -> CloseReason.SILENT;
            case SESSION_TAKEN_OVER -> CloseReason.SUPERSEDED;
            case MAXIMUM_CONNECT_TIME -> CloseReason.TOKEN_EXPIRED;
            case PACKET_TOO_LARGE -> CloseReason.TOO_LARGE;
            default -> new CloseReason(why.reason().code(), why.reason().label());
        };
    }
}
