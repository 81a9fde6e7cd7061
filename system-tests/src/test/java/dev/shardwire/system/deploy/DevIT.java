package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Ports;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("quick")
class DevIT {
    @Test
    void upNamesATakenPortAndTheVariableThatMovesIt() {
        try (var squatter = FaultyProxy.to(Ports.free())) {
            Map<String, String> ports = freePorts();
            ports.put("BUS_PORT", "" + squatter.port());

            assertThat(failure(ports, "up")).contains("port " + squatter.port() + " is taken", "BUS_PORT=");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "demo, Start the suite with ./dev up",
        "token, set SHARDWIRE_AUTH_SECRET",
        "test --quik, test has no option \"--quik\"",
        "test --quick now, test has no option \"now\"",
        "up --clustre, up has no option \"--clustre\"",
        "upp, no command \"upp\""
    })
    void aMistakeIsNamed(String arguments, String message) {
        assertThat(failure(freePorts(), arguments.split(" ", -1))).contains(message);
    }

    @Test
    void theUsageNamesTheQuickTests() {
        assertThat(Child.run("dev", Dev.command(Map.of(), "help"))).contains("test --quick");
    }

    private static Map<String, String> freePorts() {
        Map<String, String> ports = new HashMap<>();
        List.of("NAMING_PORT", "BUS_PORT", "GATEWAY_PORT", "MQTT_PORT", "DNS_PORT", "DEV_REDIS_PORT")
                .forEach(variable -> ports.put(variable, "" + Ports.free()));
        return ports;
    }

    private static String failure(Map<String, String> environment, String... arguments) {
        try (Child dev = Child.startScript("dev", Dev.command(environment, arguments))) {
            assertThat(dev.awaitExit(Duration.ofSeconds(20))).isNotZero();
            return dev.log();
        }
    }
}
