package dev.shardwire.system.docs;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Jar;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("quick")
class SettingsIT {
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `([\\w.-]+)` \\| ([^|]*) \\|");

    /** These name the starter's settings, which no service has. */
    private static final Set<String> STARTERS_PAGES =
            Set.of("docs/guides/spring-cloud.md", "docs/guides/move-from-eureka.md", "docs/reference/spring-cloud.md");

    /** Each setting's defaults: several where the services differ, and none where it has none. */
    private static final Map<String, Set<String>> declared = new TreeMap<>();

    @BeforeAll
    static void readTheJars() throws Exception {
        for (Jar jar : Jar.values()) {
            DeclaredSettings.of(jar).forEach((name, value) -> {
                Set<String> defaults = declared.computeIfAbsent(name, unused -> new HashSet<>());
                if (!value.isEmpty()) {
                    defaults.add(value);
                }
            });
        }
    }

    @Test
    void thePageListsExactlyTheSettingsOfTheJarsWithTheirDefaults() {
        Map<String, Set<String>> documented = ROW.matcher(
                        Page.named("docs/reference/settings.md").text())
                .results()
                .collect(toMap(row -> row.group(1), row -> find("`([^`]+)`", row.group(2))));

        assertThat(documented.keySet()).containsExactlyInAnyOrderElementsOf(declared.keySet());
        assertThat(documented).containsAllEntriesOf(declared);
    }

    @Test
    void noPageNamesASettingThatDoesNotExist() {
        assertThat(Page.all())
                .filteredOn(page -> !STARTERS_PAGES.contains(page.name()))
                .allSatisfy(page -> assertThat(find("`(shardwire(?:\\.[a-z-]+)+)[`=]", page.text()))
                        .allMatch(name -> declared.keySet().stream()
                                .anyMatch(setting -> (setting + ".").startsWith(name + "."))));
    }

    private static Set<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(toSet());
    }
}
