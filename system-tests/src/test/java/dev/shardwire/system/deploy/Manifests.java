package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** What k8s/kustomization.yaml lists, read as far as a cluster would to start a pod. */
final class Manifests {
    static final JsonNode KUSTOMIZATION =
            YamlFile.read("k8s/kustomization.yaml").get(0);
    static final List<JsonNode> ALL = YamlFile.texts(KUSTOMIZATION.get("resources")).stream()
            .flatMap(file -> YamlFile.read("k8s/" + file).stream())
            .toList();

    private static final Pattern VARIABLE = Pattern.compile("\\$\\((\\w+)\\)");

    private Manifests() {}

    static List<JsonNode> ofKind(String... kinds) {
        return ALL.stream()
                .filter(manifest -> Set.of(kinds).contains(manifest.get("kind").asString()))
                .toList();
    }

    static JsonNode named(String name, String... kinds) {
        return ofKind(kinds).stream()
                .filter(manifest -> manifest.at("/metadata/name").asString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static JsonNode pod(String name) {
        return named(name, "Deployment", "StatefulSet").at("/spec/template");
    }

    static JsonNode container(String name) {
        return pod(name).at("/spec/containers/0");
    }

    /** The number of a container's named port. */
    static int port(String container, JsonNode name) {
        return container(container)
                .get("ports")
                .valueStream()
                .filter(port -> port.get("name").equals(name))
                .findFirst()
                .orElseThrow()
                .get("containerPort")
                .intValue();
    }

    static boolean matches(JsonNode wantedLabels, JsonNode labels) {
        return wantedLabels.propertyStream().allMatch(label -> label.getValue().equals(labels.get(label.getKey())));
    }

    /** A container's variables, given its pod's address and the secrets as {@code name/key}. */
    static Map<String, String> environment(String container, String podIp, Map<String, String> secrets) {
        Map<String, String> environment = new LinkedHashMap<>();
        for (JsonNode source : container(container).path("envFrom")) {
            JsonNode generator = KUSTOMIZATION.at("/configMapGenerator/0");
            assertThat(source.at("/configMapRef/name")).isEqualTo(generator.get("name"));
            for (String literal : YamlFile.texts(generator.get("literals"))) {
                String[] parts = literal.split("=", 2);
                environment.put(parts[0], parts[1]);
            }
        }
        for (JsonNode variable : container(container).get("env")) {
            JsonNode secret = variable.at("/valueFrom/secretKeyRef");
            String value;
            if (variable.has("value")) {
                value = expand(variable.get("value").stringValue(), environment);
            } else if (secret.isObject()) {
                value = lookUp(
                        secret.get("name").asString() + "/" + secret.get("key").asString(), secrets);
            } else {
                value = lookUp(variable.at("/valueFrom/fieldRef/fieldPath").asString(), Map.of("status.podIP", podIp));
            }
            environment.put(variable.get("name").asString(), value);
        }
        return environment;
    }

    static String expand(String text, Map<String, String> environment) {
        return VARIABLE.matcher(text).replaceAll(reference -> lookUp(reference.group(1), environment));
    }

    private static String lookUp(String name, Map<String, String> values) {
        assertThat(values).containsKey(name);
        return values.get(name);
    }
}
