package dev.shardwire.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardwire.naming.protocol.Registration;
import io.netty.util.NetUtil;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.mock.env.MockEnvironment;

class OwnEntryTest {
    private static final String SERVING = "spring.application.name=zone local.server.port=8080 ";

    @ParameterizedTest
    @CsvSource({
        "server.address=0.0.0.0,                          10.0.0.7:8080,  http://10.0.0.7:8080",
        "server.address=127.0.0.1,                        127.0.0.1:8080, http://127.0.0.1:8080",
        "server.address=::1,                              [::1]:8080,     http://[::1]:8080",
        "server.ssl.bundle=web,                           10.0.0.7:8080,  https://10.0.0.7:8080",
        "server.ssl.bundle=web server.ssl.enabled=false,  10.0.0.7:8080,  http://10.0.0.7:8080",
        "shardwire.advertised-url=https://zone.example,   zone.example,   https://zone.example",
        "shardwire.discovery.instance-id=zone-1,          zone-1,         http://10.0.0.7:8080"
    })
    void itAdvertisesWhereItCanBeReached(String properties, String id, String address) {
        assertThat(entry(SERVING + properties)).contains(Registration.of("zone", id, address));
    }

    @Test
    void itCarriesItsMetadata() {
        assertThat(entry(SERVING + "shardwire.discovery.metadata.zone=eu").map(Registration::metadata))
                .contains(Map.of("zone", "eu"));
    }

    @Test
    void anApplicationThatNobodyCanCallHasNoEntry() {
        assertThat(entry("spring.application.name=batch")).isEmpty();
    }

    @Test
    void aMissingNameIsAskedFor() {
        assertThatIllegalStateException()
                .isThrownBy(() -> entry("local.server.port=8080"))
                .withMessageContaining("spring.application.name");
    }

    private static Optional<Registration> entry(String properties) {
        var environment = new MockEnvironment();
        TestPropertyValues.of(properties.split(" ", -1)).applyTo(environment);
        var settings = Binder.get(environment).bindOrCreate("shardwire", ShardwireSettings.class);
        return OwnEntry.of(settings, environment, () -> NetUtil.createInetAddressFromIpAddressString("10.0.0.7"));
    }
}
