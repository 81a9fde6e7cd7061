package dev.shardwire.system.cli;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.ResponderError;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What holds in both access modes. */
abstract class Commands {
    final String name = "cli-" + UUID.randomUUID().toString().substring(0, 8);
    final String root = "/" + name;
    final Suite suite;
    final Cli cli;

    // Local mode ignores the token.
    final Http naming;
    final Http bus;
    final Http gateway;

    Commands(Suite suite, Cli cli) {
        this.suite = suite;
        this.cli = cli;
        naming = suite.naming(0).http().token(suite.tokens().admin());
        bus = suite.bus(0).http().token(suite.tokens().admin());
        gateway = suite.gateway(0).http().token(suite.tokens().admin());
    }

    @AfterEach
    void deleteTheTree() {
        bus.delete("/v1/buses/" + name + "?recursive=true");
    }

    @Test
    void anInstanceIsListedWatchedAndDrained() {
        String entry = "/v1/services/" + name + "/instances/Éowyn";
        naming.put(entry, Map.of("addresses", List.of("127.0.0.1:7000"), "metadata", Map.of("map", "rohan")))
                .expect(201);

        assertThat(cli.out("services")).containsPattern(name + " +1 +1 +0\n");
        try (Cli.Run watch = cli.start("watch " + name + " --json --count 4").awaitLines(1)) {
            assertThat(cli.out("drain " + name + " Éowyn"))
                    .containsPattern("Éowyn +draining\\(operator\\) +127.0.0.1:7000 +map=rohan");
            assertThat(cli.json("services " + name).at("/0/status").asString()).isEqualTo("draining");
            watch.awaitLines(2);
            cli.out("drain " + name + " Éowyn --undo");
            watch.awaitLines(3);
            naming.delete(entry).expect(204);

            assertThat(watch.awaitExit(0).out().lines().map(TestJson::parse))
                    .map(event -> event.get("change").asString() + " "
                            + event.at("/entry/status").asString())
                    .containsExactly("present up", "updated draining", "updated up", "removed up");
        }
        assertThat(cli.failure("drain " + name + " Éowyn"))
                .contains("not-found")
                .doesNotContain("/v1/");
        try (Cli.Run none = cli.start("services " + name).awaitExit(0)) {
            assertThat(none.out() + none.err()).contains("No instance of '" + name + "'");
        }
    }

    @Test
    void treesAreCreatedAndDrawn() {
        cli.out("tree " + root + "/engine/core --create --world " + name);
        bus.post("/v1/buses", Map.of("path", root + "/橋", "bandwidth", 1e7)).expect(201);

        assertThat(cli.out("tree --world " + name).replace(name, "cli-12345678"))
                .isEqualTo("""
                BUS            WORLD         BACKLOG  LINK
                /cli-12345678  cli-12345678  -        -
                ├─ engine      cli-12345678  -        -
                │  └─ core     cli-12345678  -        -
                └─ 橋          cli-12345678  -        bandwidth=10000000
                """);
        assertThat(cli.json("tree " + root + "/engine").findValuesAsString("path"))
                .containsExactly(root + "/engine", root + "/engine/core");
        assertThat(cli.failure("tree " + root + "/none")).contains("There is no bus '" + root + "/none'", "--create");
        assertThat(bus.get("/v1/buses/" + Http.escape(root + "/none"))
                        .json()
                        .get("detail")
                        .asString())
                .startsWith("There is no bus '" + root + "/none'.");
    }

    @Test
    void messagesOfEveryKindReachASubscriber() {
        create();
        cli.reading("{\n  \"id\": 9007199254740993\n}\n").out("pub " + root + " state --retain 1");

        try (Cli.Run sub = cli.start("sub " + root + " --retained --count 5").awaitLines(1)) {
            cli.out("pub " + root + " chat -H from=Björn", "Well \u009Bmet");
            assertThat(cli.reading("-1\ntwo")
                            .out("pub " + root + " log --lines")
                            .lines())
                    .hasSize(2);
            sub.awaitLines(4);
            cli.out("pub " + root + " place -2.50 --transient");

            assertThat(sub.awaitExit(0).out().lines())
                    .map(line -> line.replaceFirst("[\\d:.]{12}  " + root + "  ", ""))
                    .containsExactly(
                            "state  (retained)  {\"id\":9007199254740993}",
                            "chat  (from=Björn)  \"Well \\u009bmet\"",
                            "log  -1",
                            "log  \"two\"",
                            "place  (transient)  -2.50");
        }
        assertThat(cli.failure("pub " + root + " bus.attached 1")).contains("reserved-topic");
        assertThat(cli.reading("x".repeat(2 << 20)).failure("pub " + root + " big"))
                .contains("too-large");
    }

    @Test
    void aSubscriberResumesAndHearsOfAGapAndOfADeletedBus() {
        create();
        String cursor = bus.get("/v1/messages?after=now&bus=" + root)
                .json()
                .get("cursor")
                .asString();
        String id = cli.out("pub " + root + " t 1").strip();
        assertThat(cli.json("sub " + root + " -n 1 --after " + cursor).get("id").asString())
                .isEqualTo(id);

        // A bus that has moved cannot say what reached it before.
        bus.post("/v1/buses", Map.of("path", root + "/old")).expect(201);
        bus.patch("/v1/buses/" + Http.escape(root + "/old"), Map.of("name", "new"))
                .expect(200);
        try (Cli.Run sub = cli.start("sub " + root + "/new --after " + cursor)) {
            sub.awaitNote("Gap");
            deleteTheTree();

            assertThat(sub.awaitExit(1).err()).contains("bus-gone");
        }
    }

    @Test
    void aCallPrintsItsReplyOrWhyThereIsNone() {
        create();
        assertThat(cli.failure("call " + root + " shop.buy 1")).contains("no-responder", "Start a responder");
        CompletableFuture<Integer> late = new CompletableFuture<>();
        try (BusClient server = BusClient.to(URI.create(suite.bus(0).url()))
                .token(suite.tokens()::admin)
                .start()) {
            server.serve(root, "shop.*", request -> switch (request.topic()) {
                        case "shop.buy" -> request.data();
                        case "shop.wait" -> late;
                        default -> throw new ResponderError("no-gold", "Come back\nlater.");
                    })
                    .ready()
                    .orTimeout(20, SECONDS)
                    .join();

            assertThat(cli.out("call " + root + " shop.buy [18446744073709551615]"))
                    .isEqualTo("[18446744073709551615]\n");
            assertThat(cli.json("call " + root + " shop.buy rope").get("data").asString())
                    .isEqualTo("rope");
            assertThat(cli.failure("call " + root + " shop.sell 1")).contains("no-gold: Come back");
            assertThat(cli.failure("call " + root + " shop.wait 1 --timeout 50ms"))
                    .contains("(timeout)");
            // Or closing would wait for it.
            late.complete(0);
        }
    }

    @Test
    void aWorldIsPausedSteppedAndHurried() {
        bus.post("/v1/buses", Map.of("path", root, "world", name, "latencyMs", 40))
                .expect(201);
        assertThat(cli.failure("world step " + name)).contains("not-paused", "shardwire world pause");
        bus.post("/v1/buses", Map.of("path", root + "-far", "world", name + "-far"))
                .expect(201);
        try (Cli.Run tree = cli.start("tree " + root + "-far --world " + name).awaitExit(0)) {
            assertThat(tree.err()).contains("The world '" + name + "' has no bus '" + root + "-far'.");
        } finally {
            bus.delete("/v1/buses/" + name + "-far");
        }

        assertThat(cli.out("world pause " + name)).containsPattern(name + " +1 +paused +0 ");
        cli.out("pub " + root + " t 1 --size 1");
        assertThat(cli.json("world step " + name).get("nowMs").toString()).isEqualTo("40");
        assertThat(cli.json("world step " + name + " 1.5s").get("nowMs").toString())
                .isEqualTo("1540");
        cli.start("world step " + name).awaitExit(0).awaitNote("Nothing is in transit");
        assertThat(cli.out("world step " + name + " --to 2000.25")).contains(" 2000.25 ");
        assertThat(cli.json("world seed " + name + " -9007199254740991")
                        .get("seed")
                        .longValue())
                .isEqualTo(-9007199254740991L);
        cli.out("world speed " + name + " 2.5");
        assertThat(cli.json("world " + name).get("speed").doubleValue()).isEqualTo(2.5);
        cli.out("world resume " + name);
        assertThat(cli.out("world list")).containsPattern(name + " +1 +1 ");
    }

    @Test
    void aPeerIsListedKickedAndBanned() {
        String peer = "@Zoë/" + name;
        try (TestSocket socket = gateway.socket("/v1/ws?peer=" + peer)) {
            socket.await("ready");
            await().untilAsserted(
                            () -> assertThat(cli.out("peers --connected")).containsPattern(peer + " +yes +no +object"));
            assertThat(cli.json("peers " + peer).get("connected").booleanValue())
                    .isTrue();

            cli.out("kick " + peer, "--reason", "Away too long");
            assertThat(socket.await("error").get("reason").asString()).isEqualTo("Away too long");
        }
        assertThat(cli.failure("kick " + peer)).contains("not connected");

        JsonNode ban = cli.json("ban " + peer + " --for 1h", "--reason", "Speed \033[2Jhack");
        assertThat(ban).isEqualTo(gateway.get("/v1/bans/" + Http.escape(peer)).json());
        assertThat(cli.out("ban --list")).containsPattern(peer + " +20\\S+Z +Speed \\\\u001b\\[2Jhack");
        assertThat(cli.failure("peers " + peer)).contains("is banned until 20", "neither hosted nor connected");
        cli.out("ban " + peer + " --undo");
        assertThat(cli.json("ban --list").findValuesAsString("id")).doesNotContain(peer);
        assertThat(cli.failure("ban " + peer + " --undo")).contains("not banned");
    }

    void create() {
        bus.post("/v1/buses", Map.of("path", root)).expect(201);
    }
}
