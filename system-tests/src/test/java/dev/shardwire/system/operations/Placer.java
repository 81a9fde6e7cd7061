package dev.shardwire.system.operations;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Makes worlds and hosted peers until one lies on the master that a test wants. */
final class Placer {
    private static final int MAX_ATTEMPTS = 100;

    /** @param prefix of its partition's keys */
    record Placed(String name, String prefix) {}

    private final Suite suite;
    private final String stem;
    private int made;

    Placer(Suite suite, String stem) {
        this.suite = suite;
        this.stem = stem;
    }

    /** Its one bus has the same name. */
    Placed worldOn(TestRedis master) {
        Http router = suite.bus(0).http();
        return firstOn(master, name -> {
            router.post("/v1/buses", Map.of("path", name, "world", name)).expect(201);
            int partition = router.get("/v1/worlds/" + name)
                    .expect(200)
                    .json()
                    .path("partition")
                    .asInt();
            return partition == 0 ? "*{bus}:v1:meta" : "*{bus-" + partition + "-*}:v1:meta";
        });
    }

    Placed hostedPeerOn(TestRedis master) {
        return firstOn(master, name -> {
            suite.gateway(0).http().put("/v1/peers/" + name, "{}").expect(201);
            return "*}:v1:peer:" + name;
        });
    }

    /** @param make takes a name, and gives the pattern of a key that lies with what it made */
    private Placed firstOn(TestRedis master, UnaryOperator<String> make) {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            String name = stem + "-" + made++;
            List<String> keys = master.list("KEYS", make.apply(name));
            if (!keys.isEmpty()) {
                return new Placed(name, keys.get(0).replaceAll("(:v1:).*", "$1"));
            }
        }
        throw new AssertionError("Nothing came to lie on " + master);
    }
}
