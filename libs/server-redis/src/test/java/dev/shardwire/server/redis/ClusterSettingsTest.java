package dev.shardwire.server.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.TestRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;

/** How Spring's settings reach a cluster, tried on a cluster of one node. */
class ClusterSettingsTest {
    private static final String NODES = "spring.data.redis.cluster.nodes";
    private static final String SECRET = "secret";

    @AutoClose
    private static final TestRedis node = TestRedis.start(
            "--cluster-enabled", "yes", "--cluster-port", "" + Ports.free(), "--requirepass", "of the default user");

    @Test
    void theUserThePasswordAndTlsHoldForTheSeedAndTheMaster(@TempDir Path folder) throws IOException {
        Path keys = folder.resolve("keys.p12");
        try (var tls = RewritingProxy.withTls(newCertificate(keys), node.port())) {
            node.command("CONFIG", "SET", "cluster-announce-port", tls.port());
            node.command("CLUSTER", "ADDSLOTSRANGE", 0, 16_383);
            node.command("ACL", "SETUSER", "notes", "on", ">" + SECRET, "~shardwire:*", "+@all");

            try (var replica = Notes.start(
                    Map.of(NODES, Ports.HOST + ":" + tls.port()),
                    "shardwire.redis.partitions=1",
                    "spring.data.redis.username=notes",
                    "spring.data.redis.password=" + SECRET,
                    "spring.data.redis.ssl.bundle=redis",
                    "spring.ssl.bundle.jks.redis.truststore.location=" + keys.toUri(),
                    "spring.ssl.bundle.jks.redis.truststore.password=" + SECRET)) {
                replica.awaitLiveWith();
                replica.add("one");

                assertThat(node.list("LRANGE", Notes.KEYS.key("notes"), 0, -1)).containsExactly("one");
            }
        }
    }

    @Test
    void aNodeThatIsTakenForAStandaloneRedisIsRefused() {
        assertStartFails(node.settings(), "Name it in " + NODES);
    }

    @Test
    void aStandaloneRedisThatIsTakenForANodeIsRefused() {
        try (var standalone = TestRedis.start()) {
            assertStartFails(Map.of(NODES, standalone.address()), "in place of " + NODES);
        }
    }

    @Test
    void aDatabaseThatNoClusterHasIsRefused() {
        assertStartFails(
                Map.of(NODES, node.address(), "spring.data.redis.database", "2"), "Remove spring.data.redis.database");
    }

    private static void assertStartFails(Map<String, String> settings, String reason) {
        assertThatThrownBy(() -> Notes.start(settings))
                .rootCause()
                .isInstanceOf(UnfitRedisException.class)
                .hasMessageContaining(reason);
    }

    private static SSLContext newCertificate(Path file) {
        var keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-genkeypair");
        keytool.command().addAll(List.of("-keyalg", "EC", "-dname", "CN=redis", "-ext", "san=ip:" + Ports.HOST));
        keytool.command().addAll(List.of("-keystore", file.toString(), "-storepass", SECRET));
        Child.run("keytool", keytool);
        var store = JksSslStoreDetails.forLocation(file.toUri().toString()).withPassword(SECRET);
        return SslBundle.of(new JksSslStoreBundle(store, null), SslBundleKey.of(SECRET))
                .createSslContext();
    }
}
