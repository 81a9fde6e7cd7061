package dev.shardwire.system.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;

/** The tests that the services' own documents drive, so that they cover a new operation or frame by themselves. */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class ContractIT {
    static final ConditionFactory SOON =
            await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(20));

    @AutoClose
    static final Stage stage = new Stage();

    @Nested
    @Order(1)
    class Access extends AccessWalk {
        Access() {
            super(stage);
        }
    }

    @Nested
    @Order(1)
    class Generated extends GeneratedClients {
        Generated() {
            super(stage);
        }
    }

    @Nested
    @Order(2)
    class Spoilt extends BadInput {
        Spoilt() {
            super(stage);
        }
    }

    @Nested
    @Order(3)
    class Sizes extends TenfoldSizes {
        Sizes() {
            super(ContractIT.stage);
        }
    }

    @Nested
    @Order(4)
    class Caps extends TenfoldCaps {
        Caps() {
            super(ContractIT.stage);
        }
    }

    @Nested
    @Order(5)
    class Logs {
        // Only just past their limits, so that the whole request is sent before the service hangs up.
        private static final String LONG_HEADER = "x".repeat(32 << 10);
        private static final String LONG_PARAMETER = "x".repeat(64 << 10);

        @Test
        void holdNoTokenWhateverBecomesOfItsRequest() {
            String valid = stage.tokenForEverything();
            String expired = stage.token(Stage.HOSTED, "peer", Map.of("exp", 1));
            Map<Jar, String> feeds = Map.of(
                    Jar.NAMING, "/v1/changes?",
                    Jar.BUS, "/v1/messages?bus=/ship&",
                    Jar.GATEWAY, "/v1/peers/" + Stage.HOSTED + "/inbox?");
            for (Jar jar : Jar.values()) {
                Http http = stage.anonymous(jar);
                stage.reset(jar);
                http.events(feeds.get(jar) + "access_token=" + valid).close();
                for (String token : List.of(valid, valid + "x", expired)) {
                    String query = "access_token=" + token;
                    boolean isValid = token.equals(valid);
                    assertRefused(http.header("Cookie", LONG_HEADER), "/v1/ws?" + query, 431);
                    assertRefused(http, "/v1/ws?long=" + LONG_PARAMETER + "&" + query, 414);
                    assertRefused(http, "/v1/ws?unknown=%ff&" + query, isValid ? 400 : 401);
                    assertRefused(http, "/v1/nowhere?" + query, isValid ? 404 : 401);
                }
            }

            String startOfEveryToken = valid.substring(0, valid.indexOf('.'));
            for (Service service : stage.suite.services()) {
                assertThat(service.log().lines()).noneMatch(line -> line.contains(startOfEveryToken));
            }
        }

        @Test
        void holdNoErrorAfterAllThatBadInput() {
            for (Service service : stage.suite.services()) {
                assertThat(service.log()
                                .lines()
                                .filter(line -> line.matches("\\S+ +ERROR .*|\tat .*"))
                                .limit(10))
                        .as("%s", service)
                        .isEmpty();
            }
        }

        /** Both as a socket and as an event stream, the two requests that may carry a token in their URL. */
        private static void assertRefused(Http http, String url, int status) {
            assertThat(AccessWalk.handshake(http, url))
                    .as("a socket at %.40s", url)
                    .isEqualTo(status);
            assertThat(http.header("Accept", "text/event-stream").get(url).status())
                    .as("a stream at %.40s", url)
                    .isEqualTo(status);
        }
    }

    /** Last, as it checks what the others' sockets received, and takes Redis away. */
    @Nested
    @Order(6)
    class Frames extends RealFrames {
        Frames() {
            super(stage);
        }
    }
}
