package dev.shardwire.bus;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.time.Instant;

@AnalyzeClasses(
        packages = "dev.shardwire.bus",
        importOptions = {ImportOption.DoNotIncludeTests.class, ImportOption.DoNotIncludeJars.class})
class ArchitectureTest {
    private static final String[] RULES = {
        "..bus.topology",
        "..bus.routing",
        "..bus.simulation",
        "..bus.log",
        "..bus.commit",
        "..bus.delivery",
        "..bus.queue",
        "..bus.worker"
    };

    @ArchTest
    static final ArchRule RULES_ARE_PLAIN_JAVA = noClasses()
            .that()
            .resideInAnyPackage(RULES)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(
                    "org.springframework..",
                    "reactor..",
                    "io.netty..",
                    "io.lettuce..",
                    "io.micrometer..",
                    "dev.shardwire.server..",
                    "dev.shardwire.wire.socket",
                    "..bus.redis",
                    "..bus.api");

    @ArchTest
    static final ArchRule RULES_READ_NO_CLOCK = noClasses()
            .that()
            .resideInAnyPackage(RULES)
            .should()
            .callMethod(System.class, "nanoTime")
            .orShould()
            .callMethod(System.class, "currentTimeMillis")
            .orShould()
            .callMethod(Instant.class, "now");

    @ArchTest
    static final ArchRule PACKAGES_FORM_NO_CYCLE =
            slices().matching("dev.shardwire.bus.(*)..").should().beFreeOfCycles();
}
