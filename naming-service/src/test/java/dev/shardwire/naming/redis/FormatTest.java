package dev.shardwire.naming.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Holder;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.TestDetails;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The texts here are format version 1, which every later release must read. */
class FormatTest {
    private static final String JSON = "{\"service\":\"zone\",\"id\":\"Éowyn\",\"addresses\":[\"a:1\"],"
            + "\"metadata\":{\"motd\":\"a\\tb\\n\"},\"status\":\"up\",\"ttlSeconds\":0}";
    private static final InstanceId ID = new InstanceId("zone", "Éowyn");
    private static final String NAME = "zone\u001fÉowyn";

    @Test
    void everyStepIsWrittenAsVersionOneAndReadBack() {
        Registration registration = Registration.of("zone", "Éowyn", "a:1")
                .withMetadata(Map.of("motd", "a\tb\n"))
                .asUnique();
        List<Op> ops = List.of(
                new Op.Beat("r1", ""),
                new Op.Attach("s1", new Holder("r1", 2, 3)),
                new Op.Put(TestDetails.of(registration, 0), "s1", new Cursor("e0", 9), false, false),
                new Op.Renew(ID),
                new Op.Date(ID, Instant.ofEpochMilli(99)),
                new Op.Mark("members of zone"),
                new Op.Bury(ID, Tombstone.Reason.EXPIRED, Instant.ofEpochMilli(1234)),
                new Op.Forget(ID, 7),
                new Op.Detach("s1"),
                new Op.Leave("r1"));

        byte[] payload = Format.encode(ops);

        assertThat(new String(payload, UTF_8).lines())
                .containsExactly(
                        "beat\tr1\t",
                        "attach\ts1\tr1\t2\t3",
                        "put\t" + NAME + "\t0\tunique\ts1\te0\t9\t" + JSON,
                        "renew\t" + NAME + "\t",
                        "date\t" + NAME + "\t99",
                        "mark\tmembers of zone\t",
                        "bury\t" + NAME + "\tEXPIRED\t1234",
                        "forget\t" + NAME + "\t7",
                        "detach\ts1\t",
                        "leave\tr1\t");
        assertThat(Format.decode(payload)).usingRecursiveComparison().isEqualTo(ops);
    }

    @Test
    void storedEntriesAndTombstonesAreRead() {
        Instance instance = Format.instance(NAME, "e1\t5\t0\t\t\t\t0\t" + JSON);

        assertThat(instance.session()).isNull();
        assertThat(instance.toEntry())
                .isEqualTo(new Entry("zone", "Éowyn", List.of("a:1"), Map.of("motd", "a\tb\n"), Status.UP, 0, "e1", 5));
        assertThat(Format.tombstone(NAME, "e1\t6\tDISCONNECTED\t1234"))
                .isEqualTo(new Tombstone(
                        "zone", "Éowyn", "e1", 6, Tombstone.Reason.DISCONNECTED, Instant.ofEpochMilli(1234)));
    }

    @Test
    void anOverrideAndEurekasFieldsFollowAllThatTheFirstReleaseReads() {
        Details details = new Details(ID, JSON.getBytes(UTF_8), 0, false, null);
        String released = "put\t" + NAME + "\t0\t\t\t\t0\t" + JSON;
        List<Op> ops = List.of(
                new Op.Put(details, null, null, true, true),
                new Op.Put(details, null, null, false, false),
                new Op.Put(details.withEureka("{}"), null, null, false, false),
                new Op.Put(details, null, null, true, false));

        byte[] payload = Format.encode(ops);

        assertThat(new String(payload, UTF_8).lines())
                .containsExactly(
                        released + "\tdraining\tedit\t", released, released + "\t\t\t{}", released + "\tdraining\t\t");
        assertThat(Format.decode(payload)).usingRecursiveComparison().isEqualTo(ops);
        Entry stored = Format.instance(NAME, "e1\t5\t0\t\t\t\t0\t" + JSON + "\tdraining\tedit\t")
                .toEntry();
        assertThat(List.of(stored.status(), stored.statusOverride(), stored.ownStatus()))
                .containsExactly(Status.DRAINING, Status.DRAINING, Status.UP);
    }

    @Test
    void aStepOfALaterReleaseIsSkipped() {
        assertThat(Format.decode("later\tx\t1\t2\nleave\tr1\t\n".getBytes(UTF_8)))
                .containsExactly(new Op.Mark("x"), new Op.Leave("r1"));
    }
}
