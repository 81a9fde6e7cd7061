package dev.shardwire.system.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoredFormatsIT {
    private static final Pattern KEY_IN_SCRIPT = Pattern.compile("\\bkey\\('([a-z-]+)");

    @ParameterizedTest
    @EnumSource
    void theLatestDumpHoldsEveryKindOfKeyThatTheScriptsName(Jar jar) throws IOException {
        Set<String> named = new HashSet<>();
        try (Stream<Path> files = Files.walk(Project.root().resolve(jar.module() + "/src/main/resources"))) {
            for (Path script :
                    files.filter(StoredFormatsIT::isScriptOfTheLatestFormat).toList()) {
                KEY_IN_SCRIPT.matcher(Files.readString(script)).results().forEach(key -> named.add(key.group(1)));
            }
        }
        assertThat(named).as("keys found in the scripts").isNotEmpty();
        named.addAll(Set.of("format", "meta", "log", "log-index"));
        // These last seconds at most.
        named.removeAll(Set.of("turn", "root-claims", "queues-dropping", "mqtt-ended"));

        try (TestRedis redis = TestRedis.start()) {
            redis.restore(
                    Files.readAllBytes(MakeDumps.file(jar, MakeDumps.latestFormat(jar, StoredDataIT.LATEST_FORMAT))));
            assertThat(redis.list("KEYS", "*"))
                    .map(key -> key.replace(MakeDumps.prefix(jar), "").replaceAll("(?s)^v1:|:.*", ""))
                    .containsAll(named);
        }
    }

    /** A migration also names the keys that it replaces. */
    private static boolean isScriptOfTheLatestFormat(Path file) {
        return file.toString().endsWith(".lua")
                && !file.getFileName().toString().startsWith("migrate-");
    }

    @Test
    void aNewerFormatIsRefusedAtStartAndLeftAlone() {
        try (TestRedis redis = TestRedis.start()) {
            List<Service> older = Stream.of(Jar.values())
                    .map(jar -> Service.of(jar).redis(redis))
                    .toList();
            try {
                for (Service service : older) {
                    redis.command("SET", MakeDumps.prefix(service.jar()) + "format", 99);
                    service.launch();
                }
                for (Service service : older) {
                    assertThat(service.awaitExit()).isEqualTo(1);
                    assertThat(service.log()).contains("format version 99", "Run a newer release");
                    assertThat(redis.text("GET", MakeDumps.prefix(service.jar()) + "format"))
                            .isEqualTo("99");
                }
                assertThat(redis.number("DBSIZE")).isEqualTo(older.size());
            } finally {
                older.forEach(Service::close);
            }
        }
    }
}
