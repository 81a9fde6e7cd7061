package dev.shardwire.server.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.testkit.TestSocket;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class StartAndStopTest {
    private static final String QUIET = "logging.level.org.springframework=off";

    @RestController
    static class Unguarded {
        @GetMapping("/v1/open")
        String open() {
            return "open";
        }
    }

    @Test
    void bindingAnotherAddressNeedsAKey() {
        assertThatThrownBy(() -> new SampleService(QUIET, "server.address=0.0.0.0"))
                .rootCause()
                .hasMessageContaining("shardwire.auth.secret");
    }

    @Test
    void aShortSecretIsRefusedAndNotShown() {
        assertThatThrownBy(() -> new SampleService(QUIET, "shardwire.auth.secret=hunter2"))
                .rootCause()
                .hasMessageContaining("32 bytes")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aKeySetAloneOrAMisspeltClaimSettingStopsTheStart() {
        String keySet = "spring.security.oauth2.resourceserver.jwt.jwk-set-uri=http://127.0.0.1/keys";
        assertThatThrownBy(() -> new SampleService(QUIET, "server.address=127.0.0.1", keySet))
                .rootCause()
                .hasMessageContaining("issuer-uri");
        assertThatThrownBy(() -> new SampleService(QUIET, "shardwire.auth.claims.bus=guilds"))
                .hasMessageContaining("shardwire.auth.claims.bus");
    }

    @Test
    void aMisspeltSecretStopsTheStartAndIsNotShown() {
        assertThatThrownBy(() -> new SampleService(QUIET, "shardwire.auth.secert=hunter2"))
                .hasMessageContaining("no setting shardwire.auth.secert")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aHandlerWithoutAScopeStopsTheStart() {
        assertThatThrownBy(() -> new SampleService(Unguarded.class, QUIET)).hasMessageContaining("@Needs");
    }

    @Test
    void aStoppingReplicaAnswersWhatItAcceptedAndThenClosesWith1012() {
        SampleService service = new SampleService();
        SampleApi api = service.bean(SampleApi.class);
        Draining draining = service.bean(Draining.class);
        try (var socket = service.http().socket("/v1/ws");
                var events = service.http().events("/v1/count")) {
            var poll = service.http().sendAsync("GET", "/v1/count?after=3&wait=60", null);
            socket.send("{\"type\":\"park\",\"ref\":1}");
            await().until(() -> !api.parked.isEmpty()
                    && service.bean(MeterRegistry.class)
                                    .get("shardwire.feeds")
                                    .gauge()
                                    .value()
                            == 2);
            draining.started().subscribe(started -> api.parked.remove().ok());

            CompletableFuture<Void> stopped = CompletableFuture.runAsync(service::close);

            assertThat(socket.awaitRef(1).get("type").asString()).isEqualTo("ok");
            assertThat(socket.awaitClose()).isEqualTo(new TestSocket.Close(1012, "restarting"));
            poll.join().expect(200);
            events.awaitEnd();
            stopped.join();
        }
    }
}
