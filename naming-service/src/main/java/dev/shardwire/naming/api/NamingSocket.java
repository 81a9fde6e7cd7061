package dev.shardwire.naming.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.NamingSettings;
import dev.shardwire.naming.liveness.Disconnect;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.replica.ConnectedClient;
import dev.shardwire.naming.replica.Hello;
import dev.shardwire.naming.replica.Replica.Lookup;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.naming.session.Claim;
import dev.shardwire.naming.session.Owner;
import dev.shardwire.naming.sync.Outlet;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.FrameType;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.WireSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Translates between one socket's frames and its {@link ConnectedClient}. */
final class NamingSocket implements SocketEndpoint, Owner, Outlet {
    private static final int MAX_LINGER_SECONDS = 300;

    private final Executor loop;
    private final NamingSettings settings;
    private final Inputs inputs;
    private final WireSocket socket;
    private final ConnectedClient client;
    private final FrameType<RegisterFrame, Claim> registers = new FrameType<>(
            "register", RegisterFrame.class, Claim.class, (caller, frame) -> claim(caller, frame, false));
    private long lingerMs;

    record HelloFrame(
            @Nullable String session,
            @Nullable Long attempt,
            @Nullable String epoch,
            @Nullable Long revision,
            @Nullable List<String> watch,
            @Nullable List<RegisterFrame> register,
            @Nullable Boolean more,
            @Nullable Double lingerSeconds) {}

    record RegisterFrame(
            @Nullable String service,
            @Nullable String id,
            @Nullable List<String> addresses,
            @Nullable Map<String, String> metadata,
            @Nullable Status status,
            @Nullable Integer ttlSeconds,
            @Nullable Boolean unique,
            @Nullable Boolean reclaim,
            @Nullable Claimed claimed,
            @Nullable Heard overridden) {}

    record Claimed(@Nullable String epoch, @Nullable Long revision) {}

    record Heard(
            @Nullable Status statusOverride,
            @Nullable String epoch,
            @Nullable Long revision) {}

    private record Found(@Nullable RawJson entry, boolean stale) {
        static Found of(Lookup lookup) {
            Instance held = lookup.instance();
            return new Found(held == null ? null : new RawJson(held.json()), lookup.stale());
        }
    }

    NamingSocket(
            ClientSocket clientSocket,
            Object memoryOwner,
            RegistryService registry,
            Inputs inputs,
            NamingSettings settings) {
        this.loop = registry.loop();
        this.settings = settings;
        this.inputs = inputs;
        this.socket = clientSocket.socket();
        this.lingerMs = settings.lingerSeconds().toMillis();
        this.client = registry.connect(memoryOwner, this, this);
        clientSocket.readAhead(registers);
    }

    @Override
    public void onRequest(Request request) {
        switch (request.type()) {
            case "hello" -> client.hello(hello(request), request::ok, request::fail);
            case "register" -> {
                Claim claim = request.read(registers);
                request.forgetFrame();
                client.register(claim, held -> request.ok(versionOf(held)), request::fail);
            }
            case "unregister" -> {
                InstanceId id = instanceId(request.frame());
                Access.requireWrite(request.caller(), id.service());
                client.unregister(id, request::ok, request::fail);
            }
            case "listed" -> {
                request.frame().allowOnly(List.of());
                client.listed(request::ok, request::fail);
            }
            case "lookup" -> lookUp(request);
            default -> throw request.unknownType("hello", "register", "unregister", "listed", "lookup");
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        if (reason.isClean()) {
            client.close(Disconnect.CLEAN);
        } else if (reason.equals(CloseReason.RESTARTING)) {
            client.close(Disconnect.lost(Math.max(lingerMs, settings.grace().toMillis())));
        } else {
            client.close(Disconnect.lost(lingerMs));
        }
    }

    @Override
    public void superseded(InstanceId id) {
        socket.send(Json.frame("superseded", id));
    }

    @Override
    public void vacant(InstanceId id) {
        socket.send(Json.frame("vacant", id));
    }

    @Override
    public void overridden(InstanceId id, Overridden news) {
        socket.send(Json.merge(Json.frame("overridden", id), Json.bytes(news)));
    }

    @Override
    public void replaced() {
        socket.close(CloseReason.SUPERSEDED);
    }

    @Override
    public void send(byte[] frame) {
        socket.send(frame);
    }

    @Override
    public long unsentBytes() {
        return socket.unsentBytes();
    }

    @Override
    public void whenWritten(Runnable callback) {
        socket.whenWritten(written -> {
            if (written) {
                loop.execute(callback);
            }
        });
    }

    private Hello hello(Request request) {
        Caller caller = request.caller();
        HelloFrame frame = request.frame().as(HelloFrame.class);
        long attempt = requireNonNullElse(frame.attempt(), 1L);
        if (attempt < 0 || attempt == Long.MAX_VALUE) {
            throw Refusal.badRequest("'attempt' counts this session's connections: 1, 2, 3…");
        }
        String session = frame.session() == null ? null : inputs.limits().name("session", frame.session());
        List<Claim> claims = frame.register() == null
                ? null
                : frame.register().stream()
                        .map(entry -> claim(caller, entry, session != null && attempt > 1))
                        .toList();
        Cursor cursor = inputs.cursor(frame.epoch(), frame.revision());
        Watch watch = inputs.watch(caller, "watch", frame.watch());
        if (frame.lingerSeconds() != null) {
            lingerMs = lingerMs(frame.lingerSeconds());
        }
        if (!Access.mayOwn(caller)) {
            return new Hello(null, attempt, cursor, watch, null, false);
        }
        String key = session == null ? null : Access.sessionKey(caller, session);
        return new Hello(key, attempt, cursor, watch, claims, Boolean.TRUE.equals(frame.more()));
    }

    private void lookUp(Request request) {
        InstanceId id = instanceId(request.frame());
        Access.requireRead(request.caller(), id.service());
        client.lookUp(id, found -> request.ok(Found.of(found)), request::fail);
    }

    private Claim claim(Caller caller, RegisterFrame frame, boolean reconnecting) {
        InstanceId id = inputs.instanceId(frame.service(), frame.id());
        Access.requireWrite(caller, id.service());
        var body = InstanceBody.of(
                frame.addresses(), frame.metadata(), frame.status(), frame.ttlSeconds(), frame.unique());
        Claimed claimed = frame.claimed();
        return new Claim(
                inputs.ofSession(id, body),
                !requireNonNullElse(frame.reclaim(), reconnecting),
                claimed == null ? null : inputs.cursor(claimed.epoch(), claimed.revision()),
                heard(frame.overridden()));
    }

    private @Nullable Overridden heard(@Nullable Heard given) {
        Cursor version = given == null ? null : inputs.cursor(given.epoch(), given.revision());
        return given == null || version == null
                ? null
                : new Overridden(given.statusOverride(), version.epoch(), version.revision());
    }

    private InstanceId instanceId(Frame frame) {
        frame.allowOnly(List.of("service", "id"));
        return inputs.instanceId(frame.text("service"), frame.text("id"));
    }

    private static byte[] versionOf(Instance held) {
        if (held.drained()) {
            return Json.bytes(held.overridden());
        }
        Cursor version = held.version();
        return ("{\"epoch\":\"" + version.epoch() + "\",\"revision\":" + version.revision() + "}").getBytes(UTF_8);
    }

    private static long lingerMs(double seconds) {
        if (!(seconds >= 0 && seconds <= MAX_LINGER_SECONDS)) {
            throw Refusal.badRequest("'lingerSeconds' must be from 0 to " + MAX_LINGER_SECONDS + ".");
        }
        return Math.round(seconds * 1000);
    }
}
