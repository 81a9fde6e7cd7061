package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.deploy.FreshMachine.Outcome;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class InstallIT {
    private static final String UBUNTU_22 = "openjdk-17-jdk-headless=17 redis-server=5:6.0.16";
    private static final String NEED_ALL = "need jdk-17 mvn redis-server curl jq node chromium prometheus promtool\n";
    private static final String VERSIONS =
            "java; redis-server --version; node --version; chromium-headless-shell 2>/dev/null || chromium --version";

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "Debian 12,    redis-server=5:7.0.15 chromium-headless-shell=140.0, 7.0.15, the system",
        "Ubuntu 22.04, redis-server=5:6.0.16,                7.2.0,  Playwright",
        "Ubuntu 24.04, redis-server=5:7.0.15 promtool=2.45,  7.0.15, Playwright"
    })
    void aFreshSystemGetsEveryProgramOnce(String system, String packages, String redis, String chromium)
            throws IOException {
        try (var machine = new FreshMachine("openjdk-17-jdk-headless=17 " + packages)) {
            String versions = "java 17.0.1\nRedis server v=%s\nv22.20.0\nChromium of %s\n".formatted(redis, chromium);

            assertThat(succeeding(machine, NEED_ALL + VERSIONS)).endsWith(versions);
            assertThat(succeeding(machine, NEED_ALL + VERSIONS)).isEqualTo(versions);
            succeeding(machine, "[ ! -e usr/sbin/policy-rc.d ]");
        }
    }

    @Test
    void programsThatAreTooOldOrStubsGiveWay() throws IOException {
        try (var machine = new FreshMachine(UBUNTU_22)) {
            String installed = """
                    program bin/redis-server 'echo Redis server v=6.0.16'
                    program bin/node 'echo v12.22.9'
                    program bin/npm ''
                    program bin/chromium 'echo Install the snap; exit 1'
                    jdk "$PWD/old-jdk" 11.0.2
                    export JAVA_HOME=$PWD/old-jdk
                    """;

            assertThat(succeeding(machine, installed + NEED_ALL + VERSIONS))
                    .endsWith("java 17.0.1\nRedis server v=7.2.0\nv22.20.0\nChromium of Playwright\n")
                    .doesNotContain("apt installed redis-server");
        }
    }

    @Test
    void withoutSudoItUsesSuAndFetchesCurlFirst() throws IOException {
        try (var machine = new FreshMachine(UBUNTU_22)) {
            assertThat(succeeding(machine, "rm bin/sudo; need node; node --version"))
                    .containsSubsequence("root's password", "apt installed curl", "Downloading", "v22.20.0");
        }
    }

    @Test
    void condaForgeComesFirstAndTheMakersIfItFails() throws IOException {
        try (var machine = new FreshMachine(UBUNTU_22)) {
            String onlyRedis = """
                    program bin/micromamba '[[ $* == *--quiet* ]] && exec >/dev/null
                      [[ $* == *redis-server* ]] || { echo nodejs does not exist; exit 1; }
                      program "$4/bin/redis-server" "echo Redis server v=8.0.0"'
                    """;

            assertThat(succeeding(
                            machine, onlyRedis + "need redis-server node; redis-server --version; node --version"))
                    .containsSubsequence("nodejs does not exist", "could not supply nodejs", "Downloading")
                    .endsWith("Redis server v=8.0.0\nv22.20.0\n");
        }
    }

    @Test
    void aDownloadWithAnotherChecksumIsNotInstalled() throws IOException {
        try (var machine = new FreshMachine(UBUNTU_22)) {
            Outcome outcome = machine.run("echo more >>makers/redis.tar.gz; need redis-server");

            assertThat(outcome.exitCode()).isEqualTo(1);
            assertThat(outcome.output()).contains("does not have the checksum");
            succeeding(machine, "find_programs; ! have redis-server");
        }
    }

    @Test
    void withoutRootItNamesWhatIsMissing() throws IOException {
        try (var machine = new FreshMachine(UBUNTU_22)) {
            Outcome outcome = machine.run("program bin/sudo 'exit 1'; need jq");

            assertThat(outcome.exitCode()).isEqualTo(1);
            assertThat(outcome.output()).contains("jq is missing");
        }
    }

    @Test
    void skipTestsSkipsSystemTestsToo(@TempDir Path module) throws IOException {
        Files.writeString(module.resolve("pom.xml"), """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <parent>
                    <groupId>dev.shardwire</groupId>
                    <artifactId>shardwire</artifactId>
                    <version>0.1.0</version>
                    <relativePath>%s</relativePath>
                  </parent>
                  <artifactId>empty</artifactId>
                </project>
                """.formatted(
                        module.relativize(Project.root().resolve("pom.xml"))));
        var maven = new ProcessBuilder("mvn", "-B", "-o", "-Dquick", "-DskipTests", "failsafe:integration-test");

        assertThat(Child.run("skip-tests", maven.directory(module.toFile()))).contains("Tests are skipped");
    }

    private static String succeeding(FreshMachine machine, String script) {
        Outcome outcome = machine.run(script);
        assertThat(outcome.exitCode()).as(outcome.output()).isZero();
        return outcome.output();
    }
}
