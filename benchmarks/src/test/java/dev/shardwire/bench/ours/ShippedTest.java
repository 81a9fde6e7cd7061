package dev.shardwire.bench.ours;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ShippedTest {
    private static final String DOCKERFILE = """
            ENV JDK_JAVA_OPTIONS="-Xa -Xb"
            ENTRYPOINT ["java", "-XX:SharedArchiveFile=/app/a.jsa", "-Xc", "-jar", "/app/service.jar"]
            """;

    @Test
    void theRealFilesCanStillBeRead() {
        Shipped shipped = Shipped.read();

        assertThat(shipped.jvmFlags()).allMatch(flag -> flag.startsWith("-"));
        assertThat(shipped.redisCommand()).startsWith("redis-server").containsSequence("--appendonly", "yes");
        assertThat(shipped.archiveStep()).isEqualTo("bash archive-classes.sh");
        assertThat(shipped.archiveFlag()).contains("=/app/");
    }

    @Test
    void aSmallContainerGetsTheCollectorThatAJvmWouldChooseInIt() {
        assertThat(new Shipped(DOCKERFILE, "mem_limit: 1g").jvmFlags())
                .containsExactly("-Xa", "-Xb", "-Xc", "-XX:+UseSerialGC", "-XX:MaxRAM=1024m");
        assertThat(new Shipped(DOCKERFILE, "mem_limit: 2048m").jvmFlags())
                .containsExactly("-Xa", "-Xb", "-Xc", "-XX:MaxRAM=2048m");
    }

    @Test
    void aCollectorOnTheCommandLineReplacesIt() {
        assertThat(new Shipped(DOCKERFILE, "mem_limit: 1g").jvmFlags(List.of("-XX:+UseG1GC")))
                .endsWith("-XX:+UseG1GC")
                .doesNotContain("-XX:+UseSerialGC");
    }
}
