package dev.shardwire.naming.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.replica.ConnectedClient;
import dev.shardwire.naming.replica.Hello;
import dev.shardwire.naming.session.Claim;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults that last longer, or take more precise steps, than a random schedule has. */
class StoriesTest {
    private static final long MOMENT_MS = 500;

    private final World world = new World(1, World.Memory.AMPLE);
    private final List<Refusal> refusals = new ArrayList<>();
    private ReplicaProcess process;
    private int launches;

    @BeforeEach
    void start() {
        launch();
        world.time.runFor(World.GRACE_MS + MOMENT_MS);
    }

    @Test
    void aReplicaThatLaunchesWhileRedisIsFullRenewsAndRemoves() {
        put("renewed", 60);
        put("deleted", 0);
        put("expired", 2);
        world.redis.full = true;

        launch();
        put("renewed", 60);
        write(draft -> Ownership.delete(draft, new InstanceId(World.SERVICE, "deleted")));
        world.time.runFor(World.GRACE_MS);

        assertThat(refusals).isEmpty();
        assertThat(process.replica.isStale()).isFalse();
        assertThat(stored()).containsExactly("renewed");
    }

    @Test
    void aFullRedisTakesReturningOwnersOnlyDuringTheGrace() {
        hello(socket(), "session");
        world.redis.full = true;
        world.redis.empty();
        world.time.runFor(MOMENT_MS);

        put("leased", 60);
        put("permanent", 0);
        world.time.runFor(World.GRACE_MS);
        put("late", 60);

        assertThat(stored()).containsExactlyInAnyOrder("session", "leased");
        assertThat(refusals).hasSize(2).allMatch(Refusal::isUnavailable);
    }

    @Test
    void aReclaimThatAFullRedisRefusedIsNotKeptForLater() {
        ConnectedClient socket = socket();
        hello(socket);
        world.redis.full = true;

        socket.register(new Claim(World.details("refused", "host", 0), false, null, null), held -> {}, refusals::add);
        world.time.runFor(MOMENT_MS);
        world.redis.full = false;
        world.time.runFor(2 * MOMENT_MS);

        assertThat(refusals).hasSize(1);
        assertThat(stored()).isEmpty();
    }

    @Test
    void aSecondListOnOneSocketRemovesWhatItLeavesOut() {
        ConnectedClient socket = socket();
        hello(socket, "kept", "dropped");

        hello(socket, "kept");
        assertThat(stored()).containsExactly("kept");

        world.redis.empty();
        world.time.runFor(MOMENT_MS);
        assertThat(stored()).containsExactly("kept");
    }

    @Test
    void aLongLeaseEndsOnTimeAlthoughTheReplicaIsReplaced() {
        Duration lease = Duration.ofMinutes(70);
        put("long", (int) lease.toSeconds());
        world.time.runFor(Duration.ofMinutes(5).toMillis());

        launch();
        world.time.runFor(lease.minusMinutes(6).toMillis());
        assertThat(stored()).containsExactly("long");

        world.time.runFor(Duration.ofMinutes(2).toMillis());
        assertThat(stored()).isEmpty();
    }

    private void launch() {
        if (process != null) {
            process.kill();
        }
        process = new ReplicaProcess(world, "replica-" + ++launches);
        world.time.runFor(MOMENT_MS);
    }

    private void put(String id, int ttlSeconds) {
        write(draft -> Ownership.claim(draft, World.details(id, "host", ttlSeconds), null));
    }

    private void write(Consumer<Draft> write) {
        process.replica.request("rest", 0, Command.of(write, () -> {}, refusals::add));
        world.time.runFor(MOMENT_MS);
    }

    private ConnectedClient socket() {
        Notices client = new Notices();
        return new ConnectedClient(process.replica, client, client, client, () -> "s");
    }

    private void hello(ConnectedClient socket, String... ids) {
        List<Claim> claims = Stream.of(ids)
                .map(id -> new Claim(World.details(id, "host", 0), true, null, null))
                .toList();
        socket.hello(new Hello("s", 1, null, Watch.DEFAULT, claims, false), () -> {}, refusals::add);
        world.time.runFor(MOMENT_MS);
    }

    private List<String> stored() {
        return world.redis.load().instancesOf(World.SERVICE).stream()
                .map(instance -> instance.id().id())
                .toList();
    }
}
