package dev.shardwire.system.docs;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.stream.Collectors.toMap;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.shardwire.testkit.Project;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the modules to what {@code docs/internals/architecture.md} says of them. */
class ModuleBoundariesIT {
    private static final String WIRE = "libs/wire";
    private static final String NAMING_CLIENT = "libs/naming-client";
    private static final String BUS_CLIENT = "libs/bus-client";
    private static final String PEER_CLIENT = "libs/peer-client";
    private static final String WEB = "libs/server-web";
    private static final String REDIS = "libs/server-redis";

    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry(WIRE, List.of()),
            Map.entry(NAMING_CLIENT, List.of(WIRE)),
            Map.entry(BUS_CLIENT, List.of(WIRE, NAMING_CLIENT)),
            Map.entry(PEER_CLIENT, List.of(WIRE)),
            Map.entry(WEB, List.of(WIRE)),
            Map.entry(REDIS, List.of(WIRE)),
            Map.entry("libs/spring-cloud-starter", List.of(WIRE, NAMING_CLIENT)),
            Map.entry("cli", List.of(WIRE, NAMING_CLIENT, BUS_CLIENT, PEER_CLIENT)),
            Map.entry("naming-service", List.of(WIRE, WEB, REDIS, NAMING_CLIENT)),
            Map.entry("bus-router", List.of(WIRE, WEB, REDIS, NAMING_CLIENT, BUS_CLIENT)),
            Map.entry("p2p-gateway", List.of(WIRE, WEB, REDIS, NAMING_CLIENT, BUS_CLIENT)));

    /** By folder, because a service and its client share a root package. */
    private static final Map<String, JavaClasses> CLASSES = modules().stream()
            .collect(toMap(
                    module -> module,
                    module -> new ClassFileImporter().importPath(Project.root().resolve(module + "/target/classes"))));

    static Set<String> modules() {
        return MAY_USE.keySet();
    }

    @ParameterizedTest
    @MethodSource("modules")
    void aModuleUsesOnlyThoseBelowIt(String module) {
        List<JavaClasses> allowed = Stream.concat(Stream.of(module), MAY_USE.get(module).stream())
                .map(CLASSES::get)
                .toList();
        noClasses()
                .should()
                .dependOnClassesThat(describe("are ours, and outside " + MAY_USE.get(module), (JavaClass used) -> {
                    String name = used.getBaseComponentType().getName();
                    return name.startsWith("dev.shardwire.")
                            && allowed.stream().noneMatch(classes -> classes.contain(name));
                }))
                .check(CLASSES.get(module));
    }

    @ParameterizedTest
    @ValueSource(strings = {WIRE, NAMING_CLIENT, BUS_CLIENT, PEER_CLIENT})
    void theClientsNeedNeitherSpringNorRedis(String module) {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "io.lettuce..")
                .check(CLASSES.get(module));
    }
}
