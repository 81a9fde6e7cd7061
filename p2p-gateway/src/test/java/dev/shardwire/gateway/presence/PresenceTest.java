package dev.shardwire.gateway.presence;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PresenceTest {
    private static final Duration LINGER = Duration.ofSeconds(2);

    private final List<String> changes = new ArrayList<>();
    private long now;
    private final Presence presence = new Presence(LINGER, () -> now, (peer, busId) -> changes.add(peer + " " + busId));

    @Test
    void aSocketThatIsBackInTimeShowsNoChange() {
        presence.connected("ann", new Connection("1", Set.of("guild", "raid"), null));
        changes.clear();
        presence.disconnected("ann");
        pass(LINGER.minusMillis(1));
        presence.connected("ann", Connection.PLAIN);
        presence.connected("ann", new Connection("2", Set.of("guild"), null));
        assertThat(changes).isEmpty();

        pass(Duration.ofMillis(1));
        assertThat(changes).containsExactly("ann raid");
    }

    @Test
    void aLeaveShowsAtOnceAndAnEndOnceAfterTheLinger() {
        presence.connected("ann", new Connection("1", Set.of("guild", "raid"), null));
        changes.clear();
        presence.connected("ann", new Connection("1", Set.of("guild"), null));
        assertThat(changes).containsExactly("ann raid");

        presence.disconnected("ann");
        pass(LINGER.dividedBy(2));
        presence.disconnected("ann");
        pass(LINGER.dividedBy(2));
        presence.disconnected("ann");
        pass(LINGER);
        assertThat(changes).containsExactly("ann raid", "ann guild", "ann null");
        assertThat(presence.of("ann")).isNull();
    }

    @Test
    void anEntrySaysAllOfAConnection() {
        for (Connection connection : List.of(
                Connection.PLAIN,
                new Connection("", Set.of(), "x"),
                new Connection("1", Set.of(), null),
                new Connection("1", Set.of("a", "b"), "x"))) {
            assertThat(Connection.of(connection.toMetadata())).isEqualTo(connection);
        }
    }

    private void pass(Duration time) {
        now += time.toNanos();
        presence.expire();
    }
}
