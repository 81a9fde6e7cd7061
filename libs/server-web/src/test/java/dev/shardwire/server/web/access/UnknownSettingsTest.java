package dev.shardwire.server.web.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** A name in capitals is given as an environment variable. */
class UnknownSettingsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "shardwire.auth.secert",
                "shardwire.auth.secret[0]",
                "shardwire.auth.service.token",
                "shardwire.auth.claims.bus",
                "shardwire.auth.allowed-origin[0]",
                "spring.security.oauth2.resourceserver.jwt.issuer-url",
                "SHARDWIRE_AUTH_SECERT",
                "SHARDWIRE_AUTH_SECRET_KEY",
                "SHARDWIRE_AUTH_SECRET_1",
                "SHARDWIRE_AUTH_CLAIMS_BUS",
                "SPRING_SECURITY_OAUTH2_RESOURCESERVER_JWT_ISSUER_URL"
            })
    void aMisspeltSettingIsRefusedAsItWasWritten(String name) {
        assertThatThrownBy(() -> UnknownSettings.refuse(environmentWith(name)))
                .hasMessageStartingWith("There is no setting " + name + ".");
    }

    @ParameterizedTest
    @CsvSource({
        "shardwire.auth.serviceToken,                           shardwire.auth.service-token",
        "shardwire.auth.service_token,                          shardwire.auth.service-token",
        "shardwire.auth.allowed-hosts[0],                       shardwire.auth.allowed-hosts",
        "shardwire.authority,                                   shardwire.authority",
        "SHARDWIRE_AUTH_SECRET,                                 shardwire.auth.secret",
        "SHARDWIRE_AUTH_SERVICE_TOKEN,                          shardwire.auth.service-token",
        "SHARDWIRE_AUTH_SERVICETOKEN,                           shardwire.auth.service-token",
        "SHARDWIRE_AUTH_ALLOWEDHOSTS_0,                         shardwire.auth.allowed-hosts",
        "SHARDWIRE_AUTH_ALLOWEDHOSTS_0_,                        shardwire.auth.allowed-hosts",
        "SHARDWIRE_AUTH_ALLOWED_HOSTS_0,                        shardwire.auth.allowed-hosts",
        "SHARDWIRE_AUTH_CLAIMS_SCOPE_PREFIX,                    shardwire.auth.claims.scope-prefix",
        "SPRING_SECURITY_OAUTH2_RESOURCESERVER_JWT_JWK_SET_URI, spring.security.oauth2.resourceserver.jwt.jwk-set-uri"
    })
    void aSpellingThatSpringBindsIsAccepted(String name, String setting) {
        ConfigurableEnvironment environment = environmentWith(name);

        UnknownSettings.refuse(environment);

        assertThat(Binder.get(environment)
                        .bind(setting, Bindable.listOf(String.class))
                        .orElse(List.of()))
                .containsExactly("value");
    }

    private static ConfigurableEnvironment environmentWith(String name) {
        Map<String, Object> values = Map.of(name, "value");
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment
                .getPropertySources()
                .addFirst(
                        Character.isUpperCase(name.charAt(0))
                                ? new SystemEnvironmentPropertySource(
                                        StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, values)
                                : new MapPropertySource("file", values));
        return environment;
    }
}
