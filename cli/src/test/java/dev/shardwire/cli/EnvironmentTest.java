package dev.shardwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvironmentTest {
    private static final Environment EMPTY = new Environment(Map.of());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            localhost:9000               | [http://localhost:9000]
            http://localhost:9000//      | [http://localhost:9000]
            bus_router/                  | [http://bus_router:8082]
            http://bus.example           | [http://bus.example]
            HTTPS://ops.example/bus/     | [https://ops.example/bus]
            ops.example/bus              | [http://ops.example/bus]
            wss://[::1]:1                | [https://[::1]:1]
            a:1 , b:2,                   | [http://a:1, http://b:2]
            """)
    void aUrlIsTakenAsPeopleTypeIt(String typed, String urls) {
        assertThat(EMPTY.urls(Service.BUS, typed)).hasToString(urls);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "redis://a:1", "a:65536", "a:b", "http://", "a b", "a:1?x", "[::::]"})
    void anythingElseIsNoUrl(String typed) {
        assertThatThrownBy(() -> EMPTY.urls(Service.BUS, typed)).hasMessageContaining("not a URL such as");
    }

    @Test
    void theOptionComesBeforeTheUrlsAndThoseBeforeThePort() {
        var environment = new Environment(
                Map.of("SHARDWIRE_BUS_URLS", "a:1", "BUS_PORT", "2", "SHARDWIRE_NAMING_URLS", " ", "NAMING_PORT", "3"));

        assertThat(environment.urls(Service.BUS, "b:4")).hasToString("[http://b:4]");
        assertThat(environment.urls(Service.BUS, null)).hasToString("[http://a:1]");
        assertThat(environment.urls(Service.NAMING, null)).hasToString("[http://localhost:3]");
        assertThat(environment.urls(Service.GATEWAY, null)).hasToString("[http://localhost:8083]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.b.c", "Bearer a.b.c\n", " bearer  a.b\n.c", "Authorization: Bearer a.b.c", "\"a.b.c\""})
    void aTokenIsTakenAsItWasPasted(String pasted) {
        assertThat(EMPTY.credentials(Service.BUS, pasted, "").token().get()).isEqualTo("a.b.c");
    }

    @Test
    void aGivenTokenComesBeforeTheSecret() {
        var environment =
                new Environment(Map.of("SHARDWIRE_NAMING_TOKEN", "a.b.c", Environment.SECRET, "s".repeat(32)));

        assertThat(environment.credentials(Service.NAMING, null, "").source()).isEqualTo("SHARDWIRE_NAMING_TOKEN");
        assertThat(environment.credentials(Service.BUS, null, "").source()).isEqualTo(Environment.SECRET);
        assertThat(EMPTY.credentials(Service.BUS, null, "").token().get()).isNull();
    }
}
