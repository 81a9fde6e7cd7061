package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.TestJson;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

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
        "token --scopes bus:write, no scope \"bus:write\"",
        "token --lifetime soon, must be a time such as",
        "token --lifetime 15, must be a time such as",
        "token --subject, --subject needs a value",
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

    @Test
    void aTokenCarriesItsOptionsAsClaims() {
        String[] arguments = {
            "token", "--subject", "Sam \"the Brave\"", "--bus", "/A", "--bus=/B,C", "--lifetime", "15m"
        };

        JsonNode claims = claims(Map.of("SHARDWIRE_AUTH_SECRET", "s".repeat(32)), arguments);

        assertThat(claims.get("sub").asString()).isEqualTo("Sam \"the Brave\"");
        assertThat(claims.get("buses")).isEqualTo(TestJson.parse("[\"/A\", \"/B,C\"]"));
        assertThat(claims.has("services")).isFalse();
        assertThat(claims.get("exp").longValue() - claims.get("iat").longValue())
                .isEqualTo(15 * 60);
    }

    @Test
    void aTokenNamesTheAudiencesThatTheServicesAskFor() {
        Map<String, String> environment = Map.of(
                "SHARDWIRE_AUTH_SECRET",
                "s".repeat(32),
                "SPRING_SECURITY_OAUTH2_RESOURCESERVER_JWT_AUDIENCES",
                "game, tools");

        assertThat(claims(environment, "token").get("aud")).isEqualTo(TestJson.parse("[\"game\", \"tools\"]"));
        assertThat(claims(environment, "token", "--audience", "other").get("aud"))
                .isEqualTo(TestJson.parse("[\"other\"]"));
    }

    private static JsonNode claims(Map<String, String> environment, String... arguments) {
        String token = Child.run("token", Dev.command(environment, arguments));
        return JsonMapper.shared().readTree(Base64.getUrlDecoder().decode(token.split("\\.", -1)[1]));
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
