package dev.shardwire.naming.simulation;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.liveness.Timing;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.registry.Capacity;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.TestDetails;
import dev.shardwire.naming.sync.SyncFrames;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.databind.ObjectReader;

/** Two replicas, a Redis, some clients and leases, and a random schedule of faults. */
final class World {
    static final String SERVICE = "zone";
    /** A returning client may first try a replica that takes 2 s to notice that Redis has frozen. */
    static final long LINGER_MS = 2_500;
    /** An owner's replica and then a watcher's may each take 2 s to notice that Redis has frozen. */
    static final long GRACE_MS = 4_500;

    static final Timing TIMING = new Timing(GRACE_MS, 1_000, 3_600_000);
    static final Capacity CAPACITY =
            new Capacity(new Capacity.Limit(1_000, 1 << 20, 1), new Capacity.Limit(1_000, 1 << 20, 1));
    static final int POOL_BYTES = 1 << 20;
    static final ObjectReader SYNCS = Json.MAPPER.readerFor(Sync.class);

    private static final int LEASE_SECONDS = 2;
    private static final int FAULTS_START_WITHIN_MS = 5_000;
    private static final int LONGEST_FAULT_MS = 5_000;

    /** A frozen batch is given up, a replica is found dead, the owners' grace runs, and then the clients'. */
    private static final long SETTLE_MS = 2_000 + 1_000 + 2 * GRACE_MS;

    /** Enough for the last frames and batches to arrive. */
    private static final long CLOSING_MS = 300;

    record Memory(int syncPartBytes, long syncsBytes) {
        static final Memory AMPLE = new Memory(SyncFrames.PART_BYTES, POOL_BYTES);

        /** Each part of a sync has one entry, and a replica sends one such sync at a time. */
        static final Memory SCARCE = new Memory(1, 1);
    }

    final Memory memory;
    final Timeline time;
    final FakeRedis redis = new FakeRedis();
    final List<ReplicaProcess> replicas = new ArrayList<>();

    /** The ids whose owners are alive, and were never away through a fault of their own for longer than allowed. */
    final Set<String> punctual = new HashSet<>();

    private final long seed;
    private final List<Client> clients = new ArrayList<>();
    private final Set<String> renewing = new TreeSet<>();
    private final List<String> story = new ArrayList<>();
    private final Operator operator = new Operator(this);
    private Registry olderCopy;
    private long healedAtMs;
    private int names;

    World(long seed, Memory memory) {
        this.seed = seed;
        this.memory = memory;
        this.time = new Timeline(seed);
    }

    static Details details(String id, String owner, int ttlSeconds) {
        return TestDetails.of(Registration.of(SERVICE, id, owner + ":7000"), ttlSeconds);
    }

    void run() {
        replicas.add(new ReplicaProcess(this, name("replica")));
        replicas.add(new ReplicaProcess(this, name("replica")));
        for (int i = 0; i < 3; i++) {
            join();
        }
        lease();
        time.runFor(time.between(300, 900));
        olderCopy = redis.load();
        operator.drainBeforeTheFaults(clients.get(0));
        for (int faults = time.between(3, 10); faults > 0; faults--) {
            time.after(time.between(0, FAULTS_START_WITHIN_MS), this::strike);
        }
        time.runFor(FAULTS_START_WITHIN_MS);
        time.runFor(Math.max(0, healedAtMs - time.nowMs()) + SETTLE_MS);
        checkConvergence();
        operator.check(clients);
        checkEveryLeaseComesBack();
    }

    void check(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw new AssertionError(
                    "%s. Seed %d at %d ms, after %s".formatted(otherwise.get(), seed, time.nowMs(), story));
        }
    }

    private void checkConvergence() {
        Set<String> live = new TreeSet<>(renewing);
        clients.forEach(client -> live.add(client.id));
        for (Client client : clients) {
            check(client.view.isCurrent(), () -> "a view never caught up: " + client.id);
            check(live.containsAll(client.sees()), () -> "a dead service stayed: " + client.sees() + ", not " + live);
            check(
                    client.sees().containsAll(live),
                    () -> "a live service is missing: " + client.sees() + ", not " + live);
        }
    }

    private void checkEveryLeaseComesBack() {
        punctual.clear();
        renewing.clear();
        clients.forEach(client -> client.die(false));
        time.runFor(CLOSING_MS);
        for (ReplicaProcess process : replicas) {
            for (Pool pool : process.pools) {
                check(
                        pool.usedBytes() == 0 && pool.waitingLeases() == 0,
                        () -> "a lease never came back: " + pool.usedBytes() + " bytes of " + pool.name());
            }
        }
    }

    private void strike() {
        int slot = time.between(0, 1);
        ReplicaProcess process = replicas.get(slot);
        Client client = time.anyOf(clients);
        switch (time.between(0, 19)) {
            case 0 -> once("Redis is emptied", redis::empty);
            case 1 -> once("Redis is restored", () -> redis.restore(olderCopy));
            case 2 -> once("Redis is copied", () -> olderCopy = redis.load());
            case 3 -> lasting("Redis is away", () -> redis.away = true, () -> redis.away = false);
            case 4 -> lasting("Redis restarts", () -> redis.away = true, this::redisIsBackInANewEpoch);
            case 5 -> lasting("Redis is full", () -> redis.full = true, () -> redis.full = false);
            case 6 ->
                lasting("replica " + slot + " is cut off", () -> process.cutOff = true, () -> process.cutOff = false);
            case 7 -> lasting("replica " + slot + " is paused", process::pause, process::resume);
            case 8 -> lasting("replica " + slot + " is killed", process::kill, () -> relaunch(slot));
            case 9 -> once("replica " + slot + " loses a reply", () -> process.losesNextReply = true);
            case 10 -> once(client.id + " loses its connection", () -> client.loseConnection(0));
            case 11 -> stayAway(client);
            case 12 -> once(client.id + " dies", () -> replace(client));
            case 13 -> once(client.id + " is taken over", () -> takeOver(client));
            case 14 -> once(client.id + " reads slowly", client::readSlowly);
            case 15 -> once("a lease changes hands", this::replaceLease);
            case 16 -> once("players come and go", () -> churn(Services.P2P_PEER));
            case 17 -> once(client.id + " is drained, or no longer", () -> operator.toggle(client, process));
            default -> once("entries come and go", () -> churn(SERVICE));
        }
    }

    private void once(String fault, Runnable action) {
        story.add(time.nowMs() + " " + fault);
        action.run();
    }

    private void lasting(String fault, Runnable start, Runnable end) {
        int durationMs = time.between(100, LONGEST_FAULT_MS);
        healedAtMs = Math.max(healedAtMs, time.nowMs() + durationMs);
        once(fault + " for " + durationMs, start);
        time.after(durationMs, end);
    }

    private void redisIsBackInANewEpoch() {
        redis.away = false;
        redis.newEpoch();
    }

    private void relaunch(int slot) {
        if (!replicas.get(slot).alive) {
            if (replicas.stream().noneMatch(other -> other.alive)) {
                redis.newEpoch();
            }
            replicas.set(slot, new ReplicaProcess(this, name("replica")));
        }
    }

    private void join() {
        String id = name("server");
        punctual.add(id);
        clients.add(new Client(this, id, name("session")));
    }

    private void stayAway(Client client) {
        int awayMs = time.between(1_000, LONGEST_FAULT_MS);
        healedAtMs = Math.max(healedAtMs, time.nowMs() + awayMs);
        punctual.remove(client.id);
        once(client.id + " is away for " + awayMs, () -> client.loseConnection(awayMs));
    }

    private void replace(Client client) {
        punctual.remove(client.id);
        clients.remove(client);
        client.die(time.between(0, 1) == 0);
        join();
    }

    /** A new process claims the id, and the old one is killed when that is acknowledged. */
    private void takeOver(Client old) {
        if (old.acknowledged
                && clients.stream().filter(client -> client.id.equals(old.id)).count() == 1) {
            Client successor = new Client(this, old.id, name("session"));
            successor.onFirstAcknowledged = () -> {
                clients.remove(old);
                old.die(false);
            };
            clients.add(successor);
        }
    }

    private void lease() {
        String id = name("leased");
        Details details = details(id, "rest", LEASE_SECONDS);
        renewing.add(id);
        punctual.add(id);
        // Behind a load balancer, one of the tries reaches a replica that works.
        time.every(
                400,
                () -> renewing.contains(id),
                () -> replicas.forEach(process -> send(process, draft -> Ownership.claim(draft, details, null))));
    }

    private void replaceLease() {
        punctual.removeAll(renewing);
        renewing.clear();
        lease();
    }

    private void churn(String service) {
        for (int i = 0; i < 3; i++) {
            Details details = TestDetails.of(Registration.of(service, name("brief"), "rest:7000"), 1);
            ReplicaProcess process = time.anyOf(replicas);
            send(process, draft -> Ownership.claim(draft, details, null));
            time.after(time.between(50, 400), () -> send(process, draft -> Ownership.delete(draft, details.id())));
        }
    }

    static void send(ReplicaProcess process, Consumer<Draft> write) {
        process.run(() -> process.replica.request("rest", 0, Command.of(write, () -> {}, refusal -> {})));
    }

    private String name(String kind) {
        return kind + "-" + ++names;
    }
}
