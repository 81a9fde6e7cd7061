package dev.shardwire.naming.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.protocol.Tombstone;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CatalogTest {
    private final Registry registry = new Registry("e1", 0, 0);
    private final Catalog catalog = registry.catalog();

    @Test
    void aNameMeansItsExactMatchThenLowerCaseThenAnotherSpelling() {
        Stream.of("ZONE", "zone", "GameLobby").forEach(service -> put(service, "1"));

        assertThat(Stream.of("ZONE", "Zone", "GAMELOBBY", "NEW").map(name -> catalog.resolve(name, List.of())))
                .containsExactly("ZONE", "zone", "GameLobby", "new");
        assertThat(catalog.resolve("NEW", List.of("New"))).isEqualTo("New");
        assertThat(catalog.resolve("GAMELOBBY", List.of("gamelobby"))).isEqualTo("gamelobby");

        registry.apply(new Op.Bury(new InstanceId("GameLobby", "1"), Tombstone.Reason.EXPIRED, Instant.EPOCH));
        assertThat(catalog.resolve("GAMELOBBY", List.of())).isEqualTo("gamelobby");
    }

    @Test
    void aListFollowsChangesAndNeverHasPlayers() {
        put("p2p-peer", "Ann");
        put("zone", "1");
        assertThat(catalog.instancesOf("zone")).hasSize(1);
        put("zone", "2");

        assertThat(catalog.instancesOf("zone")).hasSize(2);
        assertThat(catalog.services()).containsExactly("zone");
        assertThat(catalog.instancesOf("p2p-peer")).isEmpty();
    }

    @Test
    void anInstanceStaysInItsSpellingWhenAnotherAppearsEvenIfRedisLosesIt() {
        put("orders", "a");
        put("Orders", "b");
        put("ORDERS", "c");
        Registry emptied = new Registry("e2", 0, 0);
        emptied.recall(registry, new Capacity.Limit(1_000, 1 << 20, 1));

        for (Catalog either : List.of(catalog, emptied.catalog())) {
            assertThat(Stream.of("a", "b", "c", "new").map(id -> either.resolve("ORDERS", id, List.of())))
                    .containsExactly("orders", "Orders", "ORDERS", "ORDERS");
        }
        put("ORDERS", "a");
        assertThat(catalog.resolve("ORDERS", "a", List.of())).isEqualTo("ORDERS");
        assertThat(catalog.resolve("ORDERS", "a", List.of("orders"))).isEqualTo("orders");
    }

    @Test
    void noOtherSpellingPassesForOneOfShardwiresOwnServices() {
        put("bus-router", "real");
        // The long s is an S in upper case.
        for (String other : List.of("BUS-ROUTER", "bu\u017f-router", "P2P-Gateway", "P2P-PEER")) {
            put(other, "x");

            assertThat(catalog.instancesOf(other)).isEmpty();
            assertThat(catalog.resolve(other, "x", List.of(other))).isIn(Services.OWN);
            assertThat(registry.instancesOf(other)).hasSize(1);
        }
        assertThat(catalog.services()).containsExactly("bus-router");
    }

    private void put(String service, String id) {
        registry.apply(new Op.Put(TestDetails.of(Registration.of(service, id, "a:1"), 0), null, null, false, false));
    }
}
