package dev.shardwire.naming;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.shardwire.naming");

    private static final String[] PROTOCOLS = {"..naming.api", "..naming.eureka", "..naming.dns"};
    private static final String[] RULES = {
        "..naming.registry",
        "..naming.commit",
        "..naming.liveness",
        "..naming.session",
        "..naming.sync",
        "..naming.replica"
    };

    @Test
    void theRulesKnowNothingOfSpringRedisOrSockets() {
        classes()
                .that()
                .resideInAnyPackage(RULES)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(Stream.concat(
                                Stream.of(RULES),
                                Stream.of(
                                        "",
                                        "java.lang..",
                                        "java.util..",
                                        "java.time",
                                        "java.nio",
                                        "java.nio.charset",
                                        "org.jspecify..",
                                        "tools.jackson..",
                                        "..naming.protocol",
                                        "dev.shardwire.wire",
                                        "dev.shardwire.wire.json",
                                        "dev.shardwire.wire.memory"))
                        .toArray(String[]::new))
                .check(CODE);
    }

    @Test
    void theRulesAndTheClientsViewReadNoClock() {
        noClasses()
                .that()
                .resideInAnyPackage(RULES)
                .or()
                .haveSimpleName("RegistryView")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CODE);
    }

    @Test
    void theApiAndRedisMeetOnlyThroughTheRules() {
        noClasses()
                .that()
                .resideInAnyPackage(PROTOCOLS)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..naming.redis")
                .check(CODE);
    }

    @Test
    void theApiReachesTheReplicaOnlyThroughTheRegistryService() {
        noClasses()
                .that()
                .resideInAnyPackage(PROTOCOLS)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(Replica|StateLoop|Registry|Watchers|Draft)")
                .check(CODE);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.shardwire.naming.(*)").should().beFreeOfCycles().check(CODE);
    }
}
