package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.TestJson;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** What can be known of the manifests by reading them. */
@Tag("quick")
class ManifestsIT {
    private static final List<String> WORKLOADS = List.of("naming-service", "bus-router", "p2p-gateway", "redis");

    /** The model keeps unknown keys as "additional properties"; hiding that setter makes them errors. */
    private static final JsonMapper STRICT = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .annotationIntrospector(new JacksonAnnotationIntrospector() {
                @Override
                public Boolean hasAnySetter(MapperConfig<?> config, Annotated member) {
                    return false;
                }
            })
            .build();

    @Test
    void everyKeyIsOneThatKubernetesKnows() {
        assertThat(Manifests.ALL).isNotEmpty().allSatisfy(ManifestsIT::parseStrictly);

        String misspelt = Manifests.named("bus-router", "Deployment").toString().replace("periodSeconds", "period");
        assertThatThrownBy(() -> parseStrictly(TestJson.parse(misspelt))).hasMessageContaining("\"period\"");
    }

    @ParameterizedTest
    @EnumSource
    void aServiceKeepsAReplicaThroughUpdatesAndDrains(Jar jar) {
        JsonNode deployment = Manifests.named(jar.module(), "Deployment").get("spec");
        JsonNode budget = Manifests.named(jar.module(), "PodDisruptionBudget").get("spec");

        assertThat(deployment.get("replicas").intValue()).isEqualTo(2);
        assertThat(deployment.at("/strategy/rollingUpdate/maxUnavailable").intValue())
                .isZero();
        assertThat(budget.get("maxUnavailable").intValue()).isOne();
        assertThat(selectedBy(deployment.at("/selector/matchLabels"))).containsExactly(jar.module());
        assertThat(selectedBy(budget.at("/selector/matchLabels"))).containsExactly(jar.module());
        assertThat(Manifests.KUSTOMIZATION.get("images").findValues("name"))
                .contains(Manifests.container(jar.module()).get("image"));
    }

    @ParameterizedTest
    @FieldSource("WORKLOADS")
    void aPodIsRestrictedAndAsksForWhatItNeeds(String name) {
        JsonNode pod = Manifests.pod(name).get("spec");
        JsonNode container = Manifests.container(name);

        assertThat(pod.at("/securityContext/runAsNonRoot").booleanValue()).isTrue();
        assertThat(pod.at("/securityContext/runAsUser").intValue()).isPositive();
        assertThat(pod.at("/securityContext/seccompProfile/type").asString()).isEqualTo("RuntimeDefault");
        assertThat(pod.get("enableServiceLinks").booleanValue()).isFalse();
        assertThat(container.get("securityContext")).isEqualTo(TestJson.parse("""
                {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}}
                """));
        assertThat(container.at("/resources/requests").propertyNames()).contains("cpu", "memory");
        assertThat(selectedBy(Manifests.named(name, "Service").at("/spec/selector")))
                .containsExactly(name);
    }

    @Test
    void noSecretIsShipped() {
        assertThat(Manifests.ofKind("Secret")).isEmpty();
        assertThat(Manifests.KUSTOMIZATION.propertyNames()).doesNotContain("secretGenerator");
    }

    @ParameterizedTest
    @CsvSource({
        "gateway, p2p-gateway",
        "all, naming-service bus-router p2p-gateway",
        "none, ''",
    })
    void anotherNamespaceReachesOnlyWhatItsLabelGrants(String access, String reached) {
        JsonNode labels = STRICT.valueToTree(Map.of("shardwire/access", access));

        assertThat(String.join(" ", reachableFrom("namespaceSelector", labels))).isEqualTo(reached);
    }

    @Test
    void withinTheNamespaceOnlyTheServicesReachAnything() {
        for (Jar jar : Jar.values()) {
            assertThat(reachableFrom("podSelector", Manifests.pod(jar.module()).at("/metadata/labels")))
                    .isEqualTo(WORKLOADS);
        }
        assertThat(reachableFrom("podSelector", STRICT.createObjectNode())).isEmpty();
    }

    private static List<String> reachableFrom(String selector, JsonNode labels) {
        return WORKLOADS.stream()
                .filter(target -> {
                    List<JsonNode> policies = Manifests.ofKind("NetworkPolicy").stream()
                            .filter(policy -> selectedBy(policy.at("/spec/podSelector/matchLabels"))
                                    .contains(target))
                            .toList();
                    return policies.isEmpty()
                            || policies.stream()
                                    .flatMap(
                                            policy -> policy.at("/spec/ingress").valueStream())
                                    .anyMatch(rule -> admits(rule, selector, labels, target));
                })
                .toList();
    }

    private static boolean admits(JsonNode rule, String selector, JsonNode labels, String target) {
        return rule.at("/ports/0/port").equals(Manifests.container(target).at("/ports/0/name"))
                && rule.get("from")
                        .valueStream()
                        .anyMatch(from -> from.has(selector)
                                && Manifests.matches(from.get(selector).path("matchLabels"), labels));
    }

    private static List<String> selectedBy(JsonNode wantedLabels) {
        return WORKLOADS.stream()
                .filter(name ->
                        Manifests.matches(wantedLabels, Manifests.pod(name).at("/metadata/labels")))
                .toList();
    }

    private static void parseStrictly(JsonNode manifest) {
        Class<? extends HasMetadata> type = Stream.<Class<? extends HasMetadata>>of(
                        Namespace.class,
                        Service.class,
                        Deployment.class,
                        StatefulSet.class,
                        NetworkPolicy.class,
                        PodDisruptionBudget.class)
                .filter(known ->
                        known.getSimpleName().equals(manifest.get("kind").asString()))
                .findFirst()
                .orElseThrow();
        assertThat(STRICT.treeToValue(manifest, type).getApiVersion()).isEqualTo(HasMetadata.getApiVersion(type));
    }
}
