package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.path;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.docs.Page;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@SharedSuite(Setup.TOKEN_MODE)
class DnsIT {
    private final Suite suite;
    private final Http http;

    DnsIT(Suite suite) {
        this.suite = suite;
        http = suite.naming(0).http().token(suite.tokens().admin());
    }

    @Test
    void digGetsTheInstancesThatAreUpInAnyLetterCase() {
        register("dug", "four", "udp://10.0.0.7:7001", "10.0.0.7:7000");
        register("dug", "six", "https://[fd00::1]/play");
        register("dug", "named", "zone.example:7002");
        register("dug", "drained", "10.0.0.8:7000");
        http.patch(path("dug", "drained"), Map.of("status", "draining")).expect(200);
        String six = "1 1 443 fd000000000000000000000000000001.addr.shardwire.";

        for (String transport : List.of("+notcp", "+tcp")) {
            assertThat(dig(transport, "DuG.Service.SHARDWIRE"))
                    .contains("status: NOERROR", "flags: qr aa rd;", "ANSWER: 1,")
                    .containsPattern("DuG.Service.SHARDWIRE.\\s+0\\s+IN\\s+A\\s+10.0.0.7");
        }
        assertThat(answers("dug.service.shardwire", "AAAA")).containsExactly("fd00::1");
        assertThat(answers("dug.service.shardwire", "SRV"))
                .containsExactlyInAnyOrder("1 1 7001 0a000007.addr.shardwire.", six, "1 1 7002 zone.example.");
        assertThat(answers("_dug._tcp.service.shardwire", "SRV"))
                .containsExactlyInAnyOrder("1 1 7000 0a000007.addr.shardwire.", six, "1 1 7002 zone.example.");
        assertThat(dig("dug.service.shardwire", "SRV"))
                .containsPattern("ADDITIONAL SECTION:(?s).*0a000007.addr.shardwire.\\s+0\\s+IN\\s+A\\s+10.0.0.7");
        assertThat(answers("0a000007.addr.shardwire", "A")).containsExactly("10.0.0.7");

        register("Dug.Mixed", "1", "10.0.0.9:1");
        assertThat(answers("dug.mixed.service.shardwire", "A")).containsExactly("10.0.0.9");
        assertThat(dig("dug.mixed.service.shardwire", "AAAA")).contains("status: NOERROR", "ANSWER: 0, AUTHORITY: 1");
    }

    @Test
    void whatIsNotListedOrNotOursIsRefused() {
        Http gateway = http.token(suite.tokens().mint("gateway", "service"));
        gateway.put(path("p2p-peer", "dug"), Map.of("addresses", List.of("127.0.0.1:1")))
                .expect(201);
        assertThat(dig("p2p-peer.service.shardwire")).contains("status: NXDOMAIN");
        gateway.delete(path("p2p-peer", "dug")).expect(204);

        assertThat(dig("dug-none.service.shardwire"))
                .contains("status: NXDOMAIN")
                .containsPattern("shardwire.\\s+0\\s+IN\\s+SOA");
        assertThat(dig("service.shardwire")).contains("status: NOERROR");
        for (String name : List.of("bus-router.service.shardwire", "dug.service.notshardwire", "example.com", ".")) {
            assertThat(dig(name, "A")).contains("status: REFUSED", "flags: qr rd;");
        }
        assertThat(dig("+edns=1", "+noednsnegotiation", "dug.service.shardwire"))
                .contains("status: BADVERS");
        assertThat(dig("+opcode=status", "dug.service.shardwire")).contains("status: NOTIMP");
        assertThat(dig("+header-only")).contains("status: FORMERR");
    }

    @Test
    void aLargeAnswerIsShuffledAndSaysWhenItIsCut() {
        IntStream.range(0, 60).forEach(i -> register("dug-many", "" + i, "10.0.1." + i + ":7000"));
        String name = "dug-many.service.shardwire";
        double truncated = suite.naming(0).metric("shardwire_naming_dns_queries_total", "outcome", "truncated");

        assertThat(dig("+noedns", "+ignore", name))
                .contains("flags: qr aa tc rd;", "ANSWER: 29,")
                .doesNotContain("OPT");
        assertThat(dig("+bufsize=1232", "+ignore", name)).contains("flags: qr aa rd;", "ANSWER: 60,");
        assertThat(dig("+bufsize=1232", "+ignore", name, "SRV")).contains("flags: qr aa tc rd;", "OPT");
        assertThat(dig("+noedns", name, "SRV")).contains("retrying in TCP mode", "ANSWER: 60,", "ADDITIONAL: 60");
        assertThat(answers(name, "A")).hasSize(60).isNotEqualTo(answers(name, "A"));
        assertThat(suite.naming(0).metric("shardwire_naming_dns_queries_total", "outcome", "truncated"))
                .isEqualTo(truncated + 3);
    }

    @Test
    void haproxyFollowsTwentyInstancesAsTheyComeAndGo(@TempDir Path folder) throws IOException {
        int statsPort = Ports.free();
        String guide = Page.named("docs/guides/dns.md").text().replaceFirst("(?s).*```haproxy\n(.*?)```.*", "$1");
        Path config = Files.writeString(
                folder.resolve("haproxy.cfg"),
                """
                defaults
                  mode http
                  timeout connect 1s
                  timeout client 5s
                  timeout server 5s
                frontend stats
                  bind 127.0.0.1:%d
                  stats uri /stats
                  stats show-legends
                """.formatted(statsPort)
                        + guide.replace(":8600", ":" + Setup.DNS_PORT)
                                .replace("zone", "balanced")
                                .replace(" 1s", " 100ms"));
        Map<String, String> up = new HashMap<>();
        // Pairs of them share a host.
        IntConsumer add = i -> {
            up.put("" + i, "127.0.1." + (1 + i / 2) + ":" + (7_000 + i));
            register("balanced", "" + i, up.get("" + i));
        };
        IntStream.range(0, 20).forEach(add);
        String program = Files.isExecutable(Path.of("/usr/sbin/haproxy")) ? "/usr/sbin/haproxy" : "haproxy";
        try (Child haproxy = Child.start("haproxy", new ProcessBuilder(program, "-db", "-f", config.toString()))) {
            Runnable awaitFollowed = () -> await().atMost(Naming.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(serversInUse(statsPort))
                            .as(haproxy::log)
                            .containsExactlyInAnyOrderElementsOf(up.values()));
            awaitFollowed.run();

            http.patch(path("balanced", "0"), Map.of("status", "draining")).expect(200);
            IntStream.range(1, 8)
                    .forEach(i -> http.delete(path("balanced", "" + i)).expect(204));
            IntStream.range(0, 8).forEach(i -> up.remove("" + i));
            awaitFollowed.run();

            IntStream.range(20, 28).forEach(add);
            awaitFollowed.run();
        }
    }

    private static List<String> serversInUse(int statsPort) {
        List<List<String>> rows = Http.at("http://" + Ports.HOST + ":" + statsPort)
                .get("/stats;csv")
                .expect(200)
                .body()
                .lines()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        int status = rows.get(0).indexOf("status");
        int address = rows.get(0).indexOf("addr");
        return rows.stream()
                .filter(row -> row.get(status).equals("no check"))
                .map(row -> row.get(address))
                .toList();
    }

    private void register(String service, String id, String... addresses) {
        http.put(path(service, id), Map.of("addresses", addresses, "ttlSeconds", 120))
                .expect(201);
    }

    private static List<String> answers(String name, String type) {
        return dig("+short", name, type).lines().toList();
    }

    private static String dig(String... arguments) {
        var command = new ProcessBuilder("dig", "-r", "@" + Ports.HOST, "-p", "" + Setup.DNS_PORT);
        command.command().addAll(List.of(arguments));
        return Child.run("dig", command);
    }
}
