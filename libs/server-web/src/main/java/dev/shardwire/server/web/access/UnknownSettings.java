package dev.shardwire.server.web.access;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Stops the start at a misspelt access setting, which could otherwise leave a service open. Spring's {@code
 * ignoreUnknownFields} will not do: it skips environment variables and system properties, and prints the value.
 */
public final class UnknownSettings {
    private static final List<ConfigurationPropertyName> PREFIXES = Stream.of(
                    AuthSettings.PREFIX, IssuerSettings.PREFIX)
            .map(ConfigurationPropertyName::of)
            .toList();
    private static final List<Setting> KNOWN = Stream.of(
                    settingsOf(AuthSettings.PREFIX, AuthSettings.class),
                    settingsOf(ClaimSettings.PREFIX, ClaimSettings.class),
                    settingsOf(IssuerSettings.PREFIX, IssuerSettings.class))
            .flatMap(settings -> settings)
            .toList();

    private record Setting(String name, boolean isList) {
        /** A variable may have an underscore in place of each hyphen. */
        boolean isMeantBy(ConfigurationPropertyName given, boolean isVariable) {
            boolean isElement = isList && given.getLastElement(Form.UNIFORM).matches("\\d+");
            ConfigurationPropertyName whole = isElement ? given.getParent() : given;
            return whole.equals(ConfigurationPropertyName.of(name))
                    || (isVariable && whole.equals(ConfigurationPropertyName.of(name.replace('-', '.'))));
        }
    }

    private UnknownSettings() {}

    public static void refuse(ConfigurableEnvironment environment) {
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> listed) {
                for (String name : listed.getPropertyNames()) {
                    check(name, source instanceof SystemEnvironmentPropertySource);
                }
            }
        }
    }

    private static void check(String given, boolean isVariable) {
        var name = ConfigurationPropertyName.adapt(isVariable ? given.replace('_', '.') : given, '.');
        for (ConfigurationPropertyName prefix : PREFIXES) {
            if (prefix.isAncestorOf(name) && KNOWN.stream().noneMatch(known -> known.isMeantBy(name, isVariable))) {
                String choices = KNOWN.stream()
                        .map(Setting::name)
                        .filter(known -> known.startsWith(prefix.toString()))
                        .collect(joining(", "));
                throw new IllegalArgumentException("There is no setting " + given + ". Use only: " + choices + ".");
            }
        }
    }

    private static Stream<Setting> settingsOf(String prefix, Class<? extends Record> type) {
        return Stream.of(type.getRecordComponents())
                .map(field -> new Setting(
                        prefix + "." + DataObjectPropertyName.toDashedForm(field.getName()),
                        field.getType() == List.class));
    }
}
