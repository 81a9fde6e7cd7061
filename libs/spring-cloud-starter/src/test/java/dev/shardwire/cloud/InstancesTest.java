package dev.shardwire.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Status;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.cloud.client.ServiceInstance;

class InstancesTest {
    private final Instances instances = new Instances();

    @ParameterizedTest
    @CsvSource({
        "10.0.0.7:7000,                     10.0.0.7, 7000, false",
        "zone_1:7000,                       zone_1,   7000, false",
        "[::1]:7000,                        [::1],    7000, false",
        "http://zone/api,                   zone,     80,   false",
        "HTTPS://zone,                      zone,     443,  true",
        "wss://me@zone:8443/ws?x=1,         zone,     8443, true",
        "udp://zone:9 http://zone:8080,     zone,     8080, false",
        "unix:///run/zone udp://zone:9 a:1, zone,     9,    false"
    })
    void anInstanceGetsItsHttpAddressOrElseItsFirst(String addresses, String host, int port, boolean secure) {
        assertThat(instances.takingWork(List.of(entry("a", Status.UP, addresses.split(" ", -1)))))
                .singleElement()
                .returns(host, ServiceInstance::getHost)
                .returns(port, ServiceInstance::getPort)
                .returns(secure, ServiceInstance::isSecure)
                .returns(secure ? "https" : "http", ServiceInstance::getScheme)
                .returns(Map.of("zone", "eu"), ServiceInstance::getMetadata);
    }

    @Test
    void thoseThatDrainOrCannotBeCalledAreLeftOut() {
        List<Entry> entries = List.of(
                entry("draining", Status.DRAINING, "a:1"),
                entry("up", Status.UP, "b:1"),
                entry("portless", Status.UP, "steam://lobby"));

        assertThat(instances.takingWork(entries))
                .extracting(ServiceInstance::getInstanceId)
                .containsExactly("up");
    }

    @Test
    void aServiceIsConvertedAgainOnlyWhenItHasChanged() {
        List<Entry> entries = List.of(entry("a", Status.UP, "a:1"));
        List<ServiceInstance> first = instances.takingWork(entries);

        assertThat(instances.takingWork(entries)).isSameAs(first);
        assertThat(instances.takingWork(List.of(entry("a", Status.UP, "a:2"))))
                .extracting(ServiceInstance::getPort)
                .containsExactly(2);
    }

    private static Entry entry(String id, Status status, String... addresses) {
        return new Entry("zone", id, List.of(addresses), Map.of("zone", "eu"), status, 0, "epoch", 1);
    }
}
