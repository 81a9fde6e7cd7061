package dev.shardwire.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.peer.client.PeerInfo;
import dev.shardwire.system.deploy.Dev;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Suite;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("quick")
class CommandLineIT {
    @Nested
    @SharedSuite(Setup.LOCAL_MODE)
    class InLocalMode extends Commands {
        InLocalMode(Suite suite) {
            super(suite, Cli.of(suite));
        }

        @Test
        void aServiceThatIsNotThereIsNamedWithTheVariableThatMovesIt() {
            String nobody = Ports.HOST + ":" + Ports.free();

            assertThat(cli.failure("services --url " + nobody))
                    .contains("naming service at http://" + nobody, "SHARDWIRE_NAMING_URLS");
            assertThat(cli.out(
                            "services --url " + nobody + "," + suite.naming(0).url()))
                    .contains("bus-router");
        }

        @Test
        void aUrlOfAnotherServiceOrSchemeIsNamedAsSuch() {
            String router = suite.bus(0).url();

            assertThat(cli.failure("services --url " + router)).contains("another service", "SHARDWIRE_NAMING_URLS");
            assertThat(cli.failure("peers --url " + router)).contains("another service", "SHARDWIRE_GATEWAY_URLS");
            assertThat(cli.failure("services --url " + suite.naming(0).url().replace("http", "https")))
                    .contains("does not speak TLS");
        }

        @Test
        void peersAreFoundAndPagedThrough() {
            List<String> ids = List.of(name + "-Ann", name + "-Ben");
            ids.forEach(id -> gateway.put("/v1/peers/" + id, Map.of()).expect(201));
            try (GatewayAdmin admin =
                    GatewayAdmin.to(URI.create(suite.gateway(0).url())).start()) {
                assertThat(cli.json("peers --find " + name + "-BEN").findValuesAsString("id"))
                        .containsExactly(ids.get(1));

                GatewayAdmin.PeerPage first = admin.peers("", name, 1).join();
                GatewayAdmin.PeerPage last = admin.peers(first.next(), name, 1).join();
                assertThat(List.of(first, last))
                        .flatMap(GatewayAdmin.PeerPage::peers)
                        .map(PeerInfo::id)
                        .isEqualTo(ids);
                assertThat(last.next()).isNull();
            } finally {
                ids.forEach(id -> gateway.delete("/v1/peers/" + id));
            }
        }

        @Test
        void aSubscriberSaysThatItLostTheRouterAndMissesNothing() {
            create();
            try (FaultyProxy link = FaultyProxy.to(suite.bus(0).port());
                    Cli.Run sub = cli.start("sub " + root + " --raw --url " + link.url())
                            .awaitNote("Subscribed")) {
                link.refuse();
                link.cut();
                sub.awaitNote("Lost the bus router");
                cli.out("pub " + root + " t meanwhile");
                link.heal();

                assertThat(sub.awaitNote("Following again").awaitLines(1).out()).isEqualTo("\"meanwhile\"\n");
            }
        }

        @Test
        @Tag("slow")
        void thePackedCommandTakesAnyNameInAnAsciiLocaleAndEndsQuietlyAtAClosedPipe() {
            bus.post("/v1/buses", Map.of("path", root + "/Éowyn")).expect(201);
            ProcessBuilder shell = Dev.command(cli.with("LC_ALL", "C").variables());
            String script = """
                    yes | "$0" cli pub "$1/"$'\\303\\211'owyn t --lines | head -n 1
                    echo "${PIPESTATUS[1]}"
                    """;
            shell.command(List.of("bash", "-c", script, shell.command().get(0), root));

            String printed = Child.run("cli", shell);

            String firstId = bus.get("/v1/messages?limit=1&bus=" + root)
                    .json()
                    .at("/messages/0/id")
                    .asString();
            assertThat(printed).isEqualTo(firstId + "\n141\n");
        }
    }

    @Nested
    @SharedSuite(Setup.TOKEN_MODE)
    @Tag("slow")
    class InTokenMode extends Commands {
        private final Cli anonymous;

        /** As in a service's container, where each command mints the one scope that it needs. */
        InTokenMode(Suite suite) {
            super(
                    suite,
                    Cli.of(suite).with("SHARDWIRE_AUTH_SECRET", suite.tokens().secret()));
            anonymous = Cli.of(suite);
        }

        @Test
        void aMissingOrWrongTokenIsNamed() {
            for (String command : List.of("services", "sub /a", "peers")) {
                assertThat(anonymous.failure(command)).contains("A token is needed", "SHARDWIRE_TOKEN");
                assertThat(anonymous.failure(command + " --token a.b.c")).contains("from --token was refused");
            }
        }

        @Test
        void aMintedTokenGrantsWhatItNamesAndNoMore() {
            create();
            String token = cli.out("token --scopes naming:read,bus:admin --service bus-router");
            Cli narrow = cli.with("SHARDWIRE_TOKEN", "Bearer " + token);

            try (Cli.Run services = narrow.start("services").awaitExit(0)) {
                assertThat(services.out()).contains("bus-router").doesNotContain("p2p-gateway");
                assertThat(services.err()).contains("some may be missing");
            }
            assertThat(narrow.failure("services p2p-gateway")).contains("'services' claim");
            assertThat(cli.failure(
                            "sub " + root + " --token", cli.out("token --scopes bus:subscribe --bus /elsewhere")))
                    .contains("The bus '" + root + "' lies outside");
            assertThat(narrow.out("tree")).contains(root);
            assertThat(narrow.failure("call " + root + " t 1")).contains("bus:publish", "forbidden");
            assertThat(narrow.failure("ban Eve")).contains("peer:admin", "forbidden");
        }
    }
}
