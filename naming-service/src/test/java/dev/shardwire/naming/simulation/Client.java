package dev.shardwire.naming.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.RegistryView;
import dev.shardwire.naming.liveness.Disconnect;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.replica.ConnectedClient;
import dev.shardwire.naming.replica.Hello;
import dev.shardwire.naming.session.Claim;
import dev.shardwire.naming.session.Owner;
import dev.shardwire.naming.sync.Outlet;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A game server: it owns one entry, and keeps a real {@link RegistryView}, which it checks after every sync. */
final class Client {
    private static final int SILENCE_MS = 400;

    final String id;
    final RegistryView view = new RegistryView();
    boolean alive = true;
    boolean acknowledged;
    Runnable onFirstAcknowledged = () -> {};

    private final World world;
    private final String session;
    private Connection connection;
    private Cursor claimed;

    private Overridden heard;
    private boolean superseded;
    private long attempt;
    private long awayUntilMs;
    private int turn;

    Client(World world, String id, String session) {
        this.world = world;
        this.id = id;
        this.session = session;
        turn = world.time.between(0, 1);
        connect();
        world.time.every(100, () -> alive, this::onTick);
    }

    List<String> sees() {
        return view.instances(World.SERVICE).stream().map(Entry::id).toList();
    }

    boolean knowsItIsDrained() {
        return heard != null && heard.statusOverride() != null;
    }

    boolean seesDrained(String other) {
        return view.find(World.SERVICE, other).orElseThrow().status() == Status.DRAINING;
    }

    private void onOverridden(Overridden news) {
        boolean isLater = heard == null || news.version().compareTo(heard.version()) > 0;
        if (isLater && knowsItIsDrained() != (news.statusOverride() != null)) {
            heard = news;
        }
    }

    /** The client knows at once; the replica may find out after the client is back. */
    void loseConnection(long awayMs) {
        awayUntilMs = Math.max(awayUntilMs, world.time.nowMs() + awayMs);
        if (connection != null) {
            connection.hangUp(Disconnect.lost(World.LINGER_MS), world.time.between(0, 1_000));
        }
    }

    void die(boolean cleanly) {
        alive = false;
        if (connection != null) {
            connection.hangUp(cleanly ? Disconnect.CLEAN : Disconnect.lost(World.LINGER_MS), 0);
        }
    }

    void readSlowly() {
        if (connection != null) {
            connection.congested = true;
        }
    }

    private void onTick() {
        hear(view.advance(100));
        if (connection == null) {
            connect();
        } else if (connection.process.isPaused() && (connection.silentMs += 100) >= SILENCE_MS) {
            connection.hangUp(Disconnect.lost(World.LINGER_MS), 0);
        }
    }

    private void connect() {
        ReplicaProcess process = world.replicas.get(turn++ % world.replicas.size());
        if (process.alive && world.time.nowMs() >= awayUntilMs) {
            connection = new Connection(process);
        }
    }

    private void onSync(Sync sync) {
        view.cursor()
                .ifPresent(before -> world.check(
                        !before.epoch().equals(sync.epoch()) || before.revision() <= sync.revision(),
                        () -> "a view went back: " + id + " from " + before + " to " + sync.cursor()));
        hear(view.onSync(sync));
        if (sync.more()) {
            return;
        }
        Map<String, Long> confirmed = new HashMap<>();
        for (Entry entry : view.instances(World.SERVICE)) {
            if (!view.isUnconfirmed(entry.service(), entry.id())) {
                confirmed.put(entry.id(), entry.revision());
            }
        }
        Map<String, Long> truth = world.redis.entriesAt(sync.cursor());
        world.check(
                confirmed.equals(truth),
                () -> "a view differs from the registry: " + id + " has " + confirmed + " at " + sync.cursor()
                        + ", not " + truth);
    }

    private void hear(List<Change> changes) {
        for (Change change : changes) {
            String other = change.entry().id();
            world.check(
                    change.kind() != Change.Kind.REMOVED || !world.punctual.contains(other),
                    () -> "a live service was dropped: " + other + " from the view of " + id);
        }
    }

    final class Connection implements Owner, Outlet {
        private final ReplicaProcess process;
        private final Timeline.Wire up = world.time.new Wire();
        private final Timeline.Wire down = world.time.new Wire();
        private final ConnectedClient client;
        private boolean congested;
        private int silentMs;

        Connection(ReplicaProcess process) {
            this.process = process;
            client = new ConnectedClient(process.replica, session, this, this, () -> session);
            process.connections.add(this);
            Hello hello = new Hello(session, ++attempt, view.cursor().orElse(null), Watch.DEFAULT, null, true);
            request(() -> client.hello(hello, () -> reply(this::register), this::onRefused));
        }

        private void register() {
            Claim claim = new Claim(World.details(id, session, 0), !acknowledged, claimed, heard);
            request(() -> {
                client.register(claim, held -> reply(() -> onHeld(held.overridden())), this::onRefused);
                client.listed(() -> {}, this::onRefused);
            });
        }

        private void onHeld(Overridden held) {
            claimed = claimed == null ? held.version() : claimed;
            onOverridden(held);
            superseded = false;
            if (!acknowledged) {
                acknowledged = true;
                onFirstAcknowledged.run();
            }
        }

        private void onRefused(Refusal refusal) {
            if (refusal.code().equals(Ownership.SUPERSEDED)) {
                superseded(null);
            } else {
                reply(() -> hangUp(Disconnect.lost(World.LINGER_MS), 0));
            }
        }

        void onServerGone() {
            process.connections.remove(this);
            reply(this::disconnect);
        }

        void hangUp(Disconnect how, long noticedAfterMs) {
            disconnect();
            process.connections.remove(this);
            world.time.after(noticedAfterMs, () -> request(() -> client.close(how)));
        }

        @Override
        public void superseded(InstanceId lost) {
            reply(() -> {
                superseded = acknowledged;
                claimed = null;
            });
        }

        @Override
        public void vacant(InstanceId free) {
            reply(() -> {
                if (superseded) {
                    register();
                }
            });
        }

        @Override
        public void overridden(InstanceId own, Overridden news) {
            reply(() -> onOverridden(news));
        }

        @Override
        public void replaced() {
            reply(() -> hangUp(Disconnect.lost(World.LINGER_MS), 0));
        }

        @Override
        public void send(byte[] frame) {
            reply(() -> {
                if (new String(frame, UTF_8).equals("{\"type\":\"stale\"}")) {
                    view.onStale();
                    hangUp(Disconnect.lost(World.LINGER_MS), 0);
                } else {
                    onSync(World.SYNCS.readValue(frame));
                }
            });
        }

        @Override
        public long unsentBytes() {
            return congested ? Long.MAX_VALUE : 0;
        }

        @Override
        public void whenWritten(Runnable callback) {
            world.time.after(congested ? 200 : 1, () -> {
                congested = false;
                process.run(callback);
            });
        }

        private void disconnect() {
            connection = null;
            view.onDisconnected();
        }

        private void request(Runnable arrival) {
            up.carry(() -> process.run(() -> {
                try {
                    arrival.run();
                } catch (Refusal refusal) {
                    onRefused(refusal);
                }
            }));
        }

        private void reply(Runnable arrival) {
            down.carry(() -> {
                if (equals(connection)) {
                    arrival.run();
                }
            });
        }
    }
}
