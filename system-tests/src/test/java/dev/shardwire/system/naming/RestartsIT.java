package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.GRACE;
import static dev.shardwire.system.naming.Naming.LINGER;
import static dev.shardwire.system.naming.Naming.awaitInTouch;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.owner;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.replica;
import static dev.shardwire.system.naming.Naming.status;
import static dev.shardwire.system.naming.Naming.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RestartsIT {
    @AutoClose
    final TestRedis redis = TestRedis.start();

    @AutoClose
    final Service naming = replica().redis(redis);

    @Test
    void afterAKillAndAnEmptiedRedisThoseWhoReturnNeverLeaveAndTheOthersAreDroppedOnce() {
        naming.start();
        try (Witness witness = Witness.watching("zone", naming.url());
                Witness returning = Witness.watching("zone", naming.url()).register("zone", "returns")) {
            TestSocket dead = owner(naming.http(), "zone", "dies");
            witness.settleOn("zone", "returns", "dies");
            returning.settleOn("zone", "returns", "dies");

            naming.kill();
            dead.abort();
            redis.empty();
            naming.start();

            for (Witness client : List.of(witness, returning)) {
                eventually(() -> assertThat(client.events()).containsExactly("removed dies"));
                assertThat(client.client.view().isUnconfirmed("zone", "returns"))
                        .isFalse();
            }
        }
    }

    @Test
    void aSecondRestartInsideTheGraceOfTheFirstStartsItAgain() {
        naming.start();
        try (FaultyProxy link = FaultyProxy.to(naming.port());
                Witness witness = Witness.watching("zone", naming.url());
                Witness slow = Witness.of(Witness.to(link.url()).watch()).register("zone", "slow")) {
            TestSocket dead = owner(naming.http(), "zone", "dies");
            witness.settleOn("zone", "slow", "dies");
            link.refuse();

            naming.kill();
            dead.abort();
            redis.empty();
            String secondEpoch = cursor(status(naming.start())).epoch();
            witness.awaitCurrentIn(secondEpoch);
            throughout(GRACE.dividedBy(2), () -> assertThat(witness.events()).isEmpty());
            String thirdEpoch = cursor(status(naming.restart())).epoch();
            link.heal();

            assertThat(thirdEpoch).isGreaterThan(secondEpoch);
            witness.awaitCurrentIn(thirdEpoch);
            // By now the first grace would have run out, had it only been paused.
            throughout(
                    GRACE.dividedBy(2).plusMillis(300),
                    () -> assertThat(witness.events()).isEmpty());
            eventually(() -> assertThat(witness.events()).containsExactly("removed dies"));
            assertThat(slow.events()).isEmpty();
        }
    }

    @Test
    void aRollingRestartCostsOnlyDeltasAndFiresNoListener() {
        try (Service other = replica().redis(redis)) {
            Service.startAll(List.of(naming, other));
            awaitInTouch(naming, other);
            put(naming.http(), "zone", "leased", 60).expect(201);
            List<Witness> clients = IntStream.range(0, 4)
                    .mapToObj(i ->
                            Witness.watching("zone", naming.url(), other.url()).register("zone", "z" + i))
                    .toList();
            try {
                clients.forEach(client -> client.settleOn("zone", "leased", "z0", "z1", "z2", "z3"));
                awaitInTouch(naming);
                Cursor before = cursor(status(naming));

                naming.restart();
                other.restart();

                clients.forEach(client -> client.awaitCurrentIn(before.epoch()));
                throughout(
                        LINGER.plusMillis(300),
                        () -> assertThat(cursor(status(other))).isEqualTo(before));
                assertThat(status(other).get("replicas").asInt()).isEqualTo(2);
                for (Witness client : clients) {
                    assertThat(client.events()).isEmpty();
                    assertThat(client.syncs()).containsOnly(Sync.Mode.DELTA);
                }
            } finally {
                clients.forEach(Witness::close);
            }
        }
    }
}
