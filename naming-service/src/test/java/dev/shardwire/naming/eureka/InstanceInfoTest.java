package dev.shardwire.naming.eureka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.TestDetails;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class InstanceInfoTest {
    private static final String JSON = """
            {"instance": {"instanceId": "a:1", "app": "SHOP", "hostName": "shop.local", "ipAddr": "10.0.0.7", "unheard-of": [1],
              "port": {"$": 8080, "@enabled": "true"}, "securePort": {"$": "8443", "@enabled": true}, "status": "STARTING",
              "dataCenterInfo": {"@class": "some.Class", "name": "MyOwn"}, "leaseInfo": {"durationInSecs": 15},
              "vipAddress": "Shop", "lastDirtyTimestamp": "17", "metadata": {"@class": "java.util.Map", "v": 1.10, "x": "a&b"}}}""";

    private static final String XML = """
            <?xml version="1.0" encoding="UTF-8"?>
            <instance><!-- as Python's client sends it -->
              <instanceId>a:1</instanceId><app>SHOP</app><hostName>shop.local</hostName><ipAddr>10.0.0.7</ipAddr>
              <port enabled="true">8080</port><securePort enabled="true">8443</securePort><status>STARTING</status>
              <dataCenterInfo class="some.Class"><name>MyOwn</name></dataCenterInfo><homePageUrl/>
              <leaseInfo><durationInSecs>15</durationInSecs></leaseInfo><vipAddress>Shop</vipAddress>
              <lastDirtyTimestamp>17</lastDirtyTimestamp><metadata class="java.util.Map"><v>1.10</v><x>a&amp;<![CDATA[b]]></x></metadata>
            </instance>""";

    @Test
    void jsonAndXmlSayTheSame() {
        InstanceInfo info = read(JSON);

        assertThat(read(XML)).isEqualTo(info);
        assertThat(info.leaseSeconds()).isEqualTo(15);
        assertThat(info.metadata()).isEqualTo(Map.of("v", "1.10", "x", "a&b"));
        assertThat(info.fields().addresses())
                .containsExactly(
                        "https://shop.local:8443",
                        "http://shop.local:8080",
                        "https://10.0.0.7:8443",
                        "http://10.0.0.7:8080");
    }

    /** This text is in Redis, so every later release must read it. */
    @Test
    void theFieldsAreStoredUnderFixedNames() {
        String stored = """
                {"hostName":"shop.local","ipAddr":"10.0.0.7","port":{"number":8080,"enabled":true},\
                "securePort":{"number":8443,"enabled":true},"status":"STARTING","texts":{"vipAddress":"Shop"},\
                "renewalIntervalInSecs":30,"lastDirtyTimestamp":17}""";
        Details details = TestDetails.of(Registration.of("shop", "a:1"), 15).withEureka(stored);

        assertThat(read(JSON).fields().json()).isEqualTo(stored);
        assertThat(EurekaFields.storedIn(details)).isEqualTo(read(JSON).fields());
    }

    @Test
    void whatIsLeftOutIsAsInEureka() {
        String least =
                "{\"instance\":{\"app\":\"a\",\"hostName\":\"h\",\"ipAddr\":\"::1\",\"port\":80,\"dataCenterInfo\":%s}}";
        InstanceInfo info = read(least.formatted("{\"name\":\"MyOwn\"}"));

        assertThat(List.of(info.id(), info.leaseSeconds(), info.fields().status()))
                .containsExactly("h", 90, EurekaStatus.UP);
        assertThat(info.fields().addresses()).containsExactly("http://h:80", "http://[::1]:80");
        assertThat(read(least.formatted("{\"name\":\"Amazon\",\"metadata\":{\"instance-id\":\"i-1\"}}"))
                        .id())
                .isEqualTo("i-1");
    }

    @Test
    void aRefusalNamesItsCause() {
        Map.of(
                        JSON.replace("hostName", "host"),
                        "'hostName' is required",
                        JSON.replace("8080", "80800"),
                        "'port' must be",
                        JSON.replace("15", "\"soon\""),
                        "durationInSecs",
                        XML.replace("<instance>", "<!DOCTYPE instance [<!ENTITY e \"x\">]><instance>"),
                        "DOCTYPE",
                        XML.replace("&amp;", "&e;"),
                        "not well-formed",
                        "<a>".repeat(1_000),
                        "nests deeper",
                        "[]",
                        "'instance' is required")
                .forEach((body, cause) -> assertThatThrownBy(() -> read(body))
                        .isInstanceOf(Refusal.class)
                        .hasMessageContaining(cause));
    }

    @Test
    void aDamagedBodyIsReadOrRefused() {
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 1_000; i++) {
            byte[] body = (i % 2 == 0 ? JSON : XML).getBytes(UTF_8);
            body[random.nextInt(body.length)] = (byte) random.nextInt(256);
            try {
                InstanceInfo.read(body).fields().json();
            } catch (Refusal expected) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 999);
    }

    private static InstanceInfo read(String body) {
        return InstanceInfo.read(body.getBytes(UTF_8));
    }
}
