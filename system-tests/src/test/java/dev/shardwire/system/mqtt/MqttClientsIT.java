package dev.shardwire.system.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.docs.Page;
import dev.shardwire.system.js.Node;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Suite;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that others wrote, as the docs use them. {@code MqttFaultsIT} has HiveMQ's. */
@SharedSuite(Setup.LOCAL_MODE)
@Tag("slow")
class MqttClientsIT {
    private final Suite suite;

    MqttClientsIT(Suite suite) {
        this.suite = suite;
    }

    @ParameterizedTest
    @ValueSource(strings = {"README.md", "docs/guides/mqtt.md"})
    void mosquittosToolsWorkAsThePageShows(String page) {
        List<String> commands = Pattern.compile("(?m)^\\$ (mosquitto_[ps]ub .*?)(  +#.*)?$")
                .matcher(Page.named(page).text())
                .results()
                .map(line -> line.group(1))
                .toList();
        assertThat(commands).hasSize(2);

        try (Child subscriber = Child.start("mosquitto_sub", shell(commands.get(0) + " -C 1", 0))) {
            Station.until(() ->
                    Child.run("mosquitto_pub", shell(commands.get(1), 1)).isEmpty() && !subscriber.isAlive());

            assertThat(subscriber.log()).isEqualTo("alarm/heat {\"celsius\":900}\n");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"31", "311", "5"})
    void mosquittosToolsKeepASessionInEachVersion(String version) {
        try (var station = new Station(suite)) {
            String options = " -V " + version + " -u " + station.path + " -q 2 -t log/deck";
            Child.run("mosquitto_sub", shell("mosquitto_sub -c -i reader -E" + options, 0));
            Child.run("mosquitto_pub", shell("seq 100 | mosquitto_pub -l" + options, 0));

            assertThat(Child.run("mosquitto_sub", shell("mosquitto_sub -c -i reader -C 100" + options, 1))
                            .lines()
                            .toList())
                    .isEqualTo(Station.numbers(1, 100));
        }
    }

    @Test
    void theGuidesPythonWorks() {
        String code = Pattern.compile("(?ms)^```python\n(.*?)^```$")
                .matcher(Page.named("docs/guides/mqtt.md").text())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        String onOurPort = code.replace(
                "\"localhost\", 1883", "\"" + Ports.HOST + "\", " + suite.bus(0).mqttPort());
        assertThat(onOurPort).isNotEqualTo(code);
        // The system's packages are for the system's Python, which need not be the first on the path.
        String python = "p=python3; $p -c 'import paho.mqtt' 2>/dev/null || p=/usr/bin/python3; $p -W ignore -c \"$0\"";

        assertThat(Child.run("python", new ProcessBuilder("sh", "-c", python, onOurPort)))
                .isEqualTo("alarm/smoke {'deck': 4}\n");
    }

    @Test
    void npmsClientWorksOverWebSockets() {
        Node.test(Node.SCRIPTS.resolve("mqtt/websocket.test.js"), suite);
    }

    private ProcessBuilder shell(String command, int router) {
        return new ProcessBuilder(
                "sh",
                "-c",
                command + " -h " + Ports.HOST + " -p " + suite.bus(router).mqttPort());
    }
}
