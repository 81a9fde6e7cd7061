package dev.shardwire.naming.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.wire.json.Json;
import org.junit.jupiter.api.Test;

class RegistryViewTest {
    private final RegistryView view = new RegistryView();

    @Test
    void entriesFromDifferentSyncsHoldOneCopyOfWhatTheyHaveInCommon() {
        Entry ann = arrive("Ann", 1);
        Entry bo = arrive("Bo", 2);

        assertThat(bo.service()).isEqualTo("p2p-peer").isSameAs(ann.service());
        assertThat(bo.epoch()).isEqualTo("e1").isSameAs(ann.epoch());
        assertThat(bo.addresses().get(0))
                .isEqualTo("a:1")
                .isSameAs(ann.addresses().get(0));
        assertThat(bo.metadata().get("gateway"))
                .isEqualTo("g1")
                .isSameAs(ann.metadata().get("gateway"));
    }

    private Entry arrive(String player, int revision) {
        String sync = """
                {"mode":"delta","epoch":"e1","revision":%2$d,"graceMs":0,"tombstones":[],"more":false,"stale":false,
                 "entries":[{"service":"p2p-peer","id":"%1$s","addresses":["a:1"],"metadata":{"gateway":"g1"},
                             "status":"up","ttlSeconds":0,"epoch":"e1","revision":%2$d}]}""".formatted(player, revision);
        view.onSync(Json.MAPPER.readValue(sync, Sync.class));
        return view.find("p2p-peer", player).orElseThrow();
    }
}
