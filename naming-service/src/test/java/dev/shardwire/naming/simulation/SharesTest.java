package dev.shardwire.naming.simulation;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.liveness.Disconnect;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Room;
import dev.shardwire.naming.replica.ConnectedClient;
import dev.shardwire.naming.replica.Hello;
import dev.shardwire.naming.session.Claim;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One caller asks for more than a whole pool holds, and uses up only its own share. */
class SharesTest {
    private static final long MOMENT_MS = 100;

    private final World world = new World(1, World.Memory.AMPLE);
    private final ReplicaProcess process = new ReplicaProcess(world, "replica");
    private final List<ConnectedClient> sockets = new ArrayList<>();
    private final List<Refusal> refusedGreedy = new ArrayList<>();
    private final List<Refusal> refusedModest = new ArrayList<>();

    @BeforeEach
    void load() {
        world.time.runFor(World.GRACE_MS + 5 * MOMENT_MS);
    }

    @AfterEach
    void theModestCallerWasServedAndEveryLeaseComesBack() {
        sockets.forEach(socket -> socket.close(Disconnect.CLEAN));
        world.time.runFor(MOMENT_MS);

        assertThat(refusedModest).isEmpty();
        assertThat(process.pools).allMatch(pool -> pool.usedBytes() == 0);
    }

    @Test
    void requestsThatWaitForRedis() {
        List<ConnectedClient> greedy = IntStream.range(0, 20)
                .mapToObj(i -> socket("greedy", new Notices()))
                .toList();
        List<String> held = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            greedy.get(i % 20)
                    .register(claim("greedy-" + i), entry -> held.add(entry.id().id()), refusedGreedy::add);
        }
        ConnectedClient modest = socket("modest", new Notices());
        for (int i = 0; i < 100; i++) {
            modest.register(claim("modest-" + i), entry -> held.add(entry.id().id()), refusedModest::add);
        }
        world.time.runFor(MOMENT_MS);

        assertThat(refusedGreedy)
                .isNotEmpty()
                .allMatch(refusal -> refusal.detail().contains("waiting for Redis"));
        assertThat(held).hasSize(20_100 - refusedGreedy.size());
        assertThat(world.redis.load().usage(Room.SERVERS).entries()).isEqualTo(held.size());
    }

    @Test
    void watches() {
        for (int i = 0; i < 50; i++) {
            watch("greedy", names("greedy-" + i, 1_000), refusedGreedy);
        }
        watch("modest", names("modest", 100), refusedModest);

        assertThat(refusedGreedy)
                .hasSize(48)
                .allMatch(refusal -> refusal.detail().contains("Name fewer services"));
    }

    @Test
    void aWatchCountsOnceHoweverManySocketsShareIt() {
        for (int i = 0; i < 50; i++) {
            watch("modest", names("modest", 1_000), refusedModest);
        }

        assertThat(process.pools)
                .filteredOn(pool -> pool.name().equals("watches"))
                .singleElement()
                .matches(pool -> pool.usedBytes() > 0 && pool.usedBytes() < pool.sizeBytes() / 2);
    }

    @Test
    void waitsForAVacantId() {
        List<Details> taken = IntStream.range(0, 500)
                .mapToObj(i -> World.details("taken-" + i, "rest", 0))
                .toList();
        process.replica.request(
                "rest",
                0,
                Command.of(
                        draft -> taken.forEach(details -> Ownership.claim(draft, details, null)),
                        () -> {},
                        refusedModest::add));
        for (int i = 0; i < 20; i++) {
            reclaim(socket("greedy", new Notices()), taken);
        }
        Notices modest = new Notices();
        reclaim(socket("modest", modest), taken);
        assertThat(process.pools).noneMatch(pool -> pool.usedBytes() > pool.sizeBytes());

        process.replica.request(
                "rest",
                0,
                Command.of(
                        draft -> taken.forEach(details -> Ownership.delete(draft, details.id())),
                        () -> {},
                        refusedModest::add));
        world.time.runFor(MOMENT_MS);

        assertThat(modest.vacant).hasSameSizeAs(taken);
    }

    @Test
    void aSessionThatOwnsNothingLingersNoLongerThanTheGrace() {
        ConnectedClient owner = socket("modest", new Notices());
        owner.register(claim("kept"), held -> {}, refusedModest::add);
        ConnectedClient empty = socket("greedy", new Notices());
        empty.hello(new Hello("empty", 1, null, Watch.DEFAULT, List.of(), false), () -> {}, refusedModest::add);
        world.time.runFor(MOMENT_MS);

        owner.close(Disconnect.lost(300_000));
        empty.close(Disconnect.lost(300_000));
        world.time.runFor(World.GRACE_MS - MOMENT_MS);
        assertThat(world.redis.load().holders()).hasSize(2);

        world.time.runFor(3 * MOMENT_MS);
        assertThat(world.redis.load().holders()).hasSize(1).doesNotContainKey("empty");
    }

    private ConnectedClient socket(String caller, Notices client) {
        String session = caller + "-" + sockets.size();
        ConnectedClient socket = new ConnectedClient(process.replica, caller, client, client, () -> session);
        sockets.add(socket);
        return socket;
    }

    private void watch(String caller, Set<String> services, List<Refusal> refusals) {
        socket(caller, new Notices())
                .hello(new Hello(null, 1, null, new Watch(services), null, false), () -> {}, refusals::add);
        world.time.runFor(MOMENT_MS);
    }

    private void reclaim(ConnectedClient socket, List<Details> entries) {
        entries.forEach(
                details -> socket.register(new Claim(details, false, null, null), held -> {}, superseded -> {}));
        world.time.runFor(MOMENT_MS);
    }

    private static Claim claim(String id) {
        return new Claim(World.details(id, "host", 0), true, null, null);
    }

    private static Set<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + "-" + i).collect(toSet());
    }
}
