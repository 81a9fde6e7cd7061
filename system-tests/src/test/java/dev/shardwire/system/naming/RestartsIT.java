package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.GRACE;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.owner;
import static dev.shardwire.system.naming.Naming.replica;
import static dev.shardwire.system.naming.Naming.status;
import static dev.shardwire.system.naming.Naming.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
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
}
