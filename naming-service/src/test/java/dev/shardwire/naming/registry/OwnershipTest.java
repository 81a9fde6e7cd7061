package dev.shardwire.naming.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Registration;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnershipTest {
    private static final Capacity CAPACITY = new Capacity(new Capacity.Limit(3, 400, 0), new Capacity.Limit(3, 400, 0));

    private final Registry registry = new Registry("e2", 0, 0);

    @Test
    void aReturningSessionYieldsToAnyClaimOfThisEpoch() {
        commit(draft -> Ownership.claim(draft, details("a"), "owner"));

        for (Cursor claimed : Arrays.asList(null, new Cursor("e1", 99), new Cursor("e2", 99), new Cursor("e3", 1))) {
            assertThatThrownBy(() -> Ownership.reclaim(draft(), details("a"), "returning", claimed, null))
                    .hasMessageContaining("superseded");
        }
    }

    @Test
    void afterHistoryIsLostTheLaterClaimWinsWhoeverReturnsFirst() {
        commit(draft -> Ownership.reclaim(draft, details("a"), "earlier", new Cursor("e1", 1), null));
        commit(draft -> Ownership.reclaim(draft, details("a"), "later", new Cursor("e1", 2), null));

        assertThat(registry.ownedBy("later")).containsExactly(details("a").id());
        assertThatThrownBy(() -> Ownership.reclaim(draft(), details("a"), "earlier", new Cursor("e1", 1), null))
                .hasMessageContaining("superseded");
    }

    @Test
    void aFullRegistryRefusesGrowthButNotRenewalsOrReplacements() {
        Stream.of("a", "b", "c").forEach(id -> commit(draft -> Ownership.claim(draft, details(id), null)));
        Details heavier = TestDetails.of(Registration.of("zone", "a", "x".repeat(200) + ":1"), 30);

        assertThatThrownBy(() -> Ownership.claim(draft(), details("d"), null)).hasMessageContaining("max-entries");
        assertThatThrownBy(() -> Ownership.claim(draft(), heavier, null)).hasMessageContaining("max-size");
        commit(draft -> {
            Ownership.claim(draft, details("a"), null);
            Ownership.delete(draft, details("b").id());
            Ownership.claim(draft, details("d"), null);
        });
        assertThat(registry.instancesOf("zone"))
                .extracting(held -> held.id().id())
                .containsExactly("a", "c", "d");
        assertThat(registry.revision()).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({
        "p2p-peer, zone, 1, shardwire.naming.peers.max-entries",
        "p2p-peer, zone, 80, shardwire.naming.peers.max-size",
        "zone, p2p-peer, 1, shardwire.naming.max-entries",
        "zone, p2p-peer, 80, shardwire.naming.max-size"
    })
    void aFullRoomLeavesAllOfTheOther(String full, String other, int hostLength, String setting) {
        Function<String, Details> filler =
                id -> TestDetails.of(Registration.of(full, id, "x".repeat(hostLength) + ":1"), 0);
        Draft draft = draft();
        assertThatThrownBy(() ->
                        Stream.of("a", "b", "c", "d").forEach(id -> Ownership.claim(draft, filler.apply(id), "s")))
                .hasMessageContaining(setting);
        draft.ops().forEach(registry::apply);
        assertThatThrownBy(() -> Ownership.claim(draft(), filler.apply("d"), "s"))
                .hasMessageContaining(setting);

        commit(next -> Stream.of("a", "b", "c")
                .forEach(id -> Ownership.claim(next, TestDetails.of(Registration.of(other, id, "a:1"), 0), "s")));
        assertThat(registry.instancesOf(other)).hasSize(3);

        commit(next -> Ownership.delete(next, filler.apply("a").id()));
        commit(next -> Ownership.claim(next, filler.apply("d"), "s"));
        assertThat(registry.find(filler.apply("d").id())).isNotNull();
    }

    @Test
    void uniquenessHoldsWithinOneBatch() {
        Draft draft = draft();
        Ownership.claim(draft, TestDetails.of(Registration.of("zone", "a").asUnique(), 0), null);

        assertThatThrownBy(() -> Ownership.claim(draft, details("b"), null)).hasMessageContaining("not-unique");
        Ownership.claim(draft, details("a"), null);
        assertThat(Ownership.claim(draft, details("b"), null).version().revision())
                .isEqualTo(3);
    }

    private static Details details(String id) {
        return TestDetails.of(Registration.of("zone", id, "a:1"), 30);
    }

    private Draft draft() {
        return new Draft(registry, CAPACITY, Instant.EPOCH);
    }

    private void commit(Consumer<Draft> rule) {
        Draft draft = draft();
        rule.accept(draft);
        draft.ops().forEach(registry::apply);
    }
}
