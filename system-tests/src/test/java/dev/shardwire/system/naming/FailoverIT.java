package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.changes;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.replica;
import static dev.shardwire.system.naming.Naming.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.testkit.SentinelGroup;
import dev.shardwire.testkit.Service;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FailoverIT {
    @Test
    void aSentinelFailoverThatLosesWritesBeginsAnEpochAndOwnersPutTheirEntriesBack() {
        try (SentinelGroup group = SentinelGroup.start();
                Service naming = replica().set(group.settings()).start();
                Witness witness = Witness.watching("zone", naming.url())) {
            put(naming.http(), "zone", "replicated", 0).expect(201);
            group.stopReplication();
            witness.register("zone", "client");
            Cursor lost =
                    cursor(put(naming.http(), "zone", "lost", 0).expect(201).json());
            witness.settleOn("zone", "replicated", "client", "lost");

            group.failover();

            eventually(() -> assertThat(witness.events()).containsExactly("removed lost"));
            JsonNode sync = changes(naming.http(), lost, "zone");
            assertThat(cursor(sync).epoch()).isGreaterThan(lost.epoch());
            assertThat(texts(sync.get("entries"), "id")).containsExactlyInAnyOrder("replicated", "client");
        }
    }
}
