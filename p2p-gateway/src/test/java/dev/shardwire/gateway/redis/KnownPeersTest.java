package dev.shardwire.gateway.redis;

import static dev.shardwire.gateway.redis.Replica.idIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.redis.KnownPeers.Fact;
import dev.shardwire.server.redis.LogPosition;
import dev.shardwire.wire.Epoch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KnownPeersTest {
    private static final Epoch EPOCH = Epoch.of(1, 0);
    private static final long NOW_MILLIS = 1_000_000;

    /** Made in partition 3 now, and in 0 before the number was raised. */
    private static final String PEER = idIn(3, 4);

    private final KnownPeers known = new KnownPeers(2);

    @BeforeEach
    void place() {
        known.place(new Placement(List.of(1, 4)));
        known.hold(PEER);
    }

    @Test
    void onePartitionShowsThatAPeerIsHostedAndOnlyAllShowThatItIsNot() {
        known.learn(PEER, 3, absent(0, 1));
        assertThat(known.get(PEER)).isNull();

        known.learn(PEER, 0, absent(0, 1));
        assertThat(hosting().isHosted()).isFalse();
        assertThat(hosting().partition()).isEqualTo(3);

        known.learn(PEER, 0, hosted(0, 2));
        assertThat(hosting().isHosted()).isTrue();
        assertThat(locationAt(NOW_MILLIS)).isEqualTo(new Location(0, List.of()));
    }

    @Test
    void theLatestFactHoldsInWhateverOrderNoticesAndReadsArrive() {
        var random = new Random(1);
        for (int run = 0; run < 200; run++) {
            List<Fact> history = new ArrayList<>();
            for (int step = 0; step < 6; step++) {
                // The numbers start again in a later epoch, as after a restore.
                var position = new LogPosition(Epoch.of(2L * run + step / 3, 0), step % 3);
                history.add(new Fact(random.nextBoolean() ? ThrottleMode.WOW : null, 0, position));
            }
            ThrottleMode latest = history.get(5).throttle();
            Collections.shuffle(history, random);

            known.learn(PEER, 0, absent(0, 1));
            history.forEach(fact -> known.learn(PEER, 3, fact));

            assertThat(hosting().throttle()).as("run %d", run).isEqualTo(latest);
        }
    }

    @Test
    void anEarlierPartitionIsAskedForRepeatsOnlyWhileItsRecordsLast() {
        known.learn(PEER, 3, absent(0, 1));
        known.learn(PEER, 0, absent(NOW_MILLIS, 1));

        assertThat(locationAt(NOW_MILLIS + KnownPeers.RECORD_MILLIS - 1)).isEqualTo(new Location(3, List.of(0)));
        assertThat(locationAt(NOW_MILLIS + KnownPeers.RECORD_MILLIS)).isEqualTo(new Location(3, List.of()));
    }

    @Test
    void aPeerThatHasLongBeenHostedNeedsNoEarlierPartition() {
        known.learn(PEER, 3, hosted(NOW_MILLIS, 1));

        assertThat(locationAt(NOW_MILLIS + KnownPeers.RECORD_MILLIS - 1).earlier())
                .containsExactly(0);
        assertThat(locationAt(NOW_MILLIS + KnownPeers.RECORD_MILLIS).earlier()).isEmpty();
    }

    @Test
    void theLeastRecentIsForgottenButNeverOneThatIsHeld() {
        known.learn(PEER, 0, hosted(0, 1));
        remember("first");
        remember("second");
        known.get("first");
        remember("third");
        known.learn("a stranger", 0, hosted(0, 1));

        assertThat(Stream.of(PEER, "first", "second", "third", "a stranger").filter(peer -> known.get(peer) != null))
                .containsExactly(PEER, "first", "third");
        assertThat(known.forgetUnheld(0)).containsExactlyInAnyOrder("first", "third");
        assertThat(known.get("first")).isNull();
        assertThat(known.held(0)).containsExactly(PEER);
        assertThat(known.held(1)).isEmpty();
    }

    private void remember(String peer) {
        known.hold(peer);
        known.learn(peer, 0, hosted(0, 1));
        known.release(peer);
    }

    private Hosting hosting() {
        return Objects.requireNonNull(known.get(PEER));
    }

    private Location locationAt(long millis) {
        return hosting().location(() -> millis * 1000);
    }

    private static Fact hosted(long sinceMillis, long sequence) {
        return new Fact(ThrottleMode.DEFAULT, sinceMillis, new LogPosition(EPOCH, sequence));
    }

    private static Fact absent(long sinceMillis, long sequence) {
        return new Fact(null, sinceMillis, new LogPosition(EPOCH, sequence));
    }
}
