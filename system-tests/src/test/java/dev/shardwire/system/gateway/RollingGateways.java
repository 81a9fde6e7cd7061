package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The gateway's part of {@code RollingRestartIT}. */
public final class RollingGateways {
    private static final int BURST = 50;

    private final Peers peers = new Peers();
    private final String sender = Peers.newId();
    private final String target = Peers.newId();
    private final List<String> acknowledged = new ArrayList<>();
    private final Suite suite;
    private int sent;

    public RollingGateways(Suite suite) {
        this.suite = suite;
    }

    /**
     * Restarts each gateway while a socket's keyed sends await their answers, and repeats them through the other.
     *
     * @param restart takes a gateway, and the action that stops it
     */
    public void restartInMidSend(BiConsumer<Service, Runnable> restart) {
        Service first = suite.gateway(0);
        Service second = suite.gateway(1);
        for (String id : List.of(sender, target)) {
            http(first).put(hosted(first, id).path(""), Map.of()).expect(201);
        }

        restart.accept(second, () -> stopInMidSend(second, first));
        restart.accept(first, () -> stopInMidSend(first, second));

        JsonNode inbox = hosted(first, target).inbox("?limit=10000").get("messages");
        assertThat(TwoGateways.texts(inbox, "id")).containsAll(acknowledged);
        assertThat(inbox.valueStream().map(message -> message.get("data").asInt()))
                .doesNotHaveDuplicates()
                .containsAll(IntStream.range(0, sent).boxed().toList());
    }

    private void stopInMidSend(Service stopping, Service staying) {
        TestSocket throttled =
                peers.object(http(stopping), Peers.newId(), "&throttle=wow").socket();
        throttled.send(sendFrame(sender, "x".repeat(100_000), "ref", "slow"));
        TestSocket socket = peers.object(http(stopping), sender, "").socket();
        for (int i = 0; i < BURST; i++) {
            socket.send(sendFrame(target, sent + i, "key", "k" + (sent + i), "ref", i));
        }
        acknowledged.add(socket.awaitRef(0).get("id").asString());

        stopping.terminate();
        // These repeat the socket's sends, whose outcomes a real client might not have seen, and then go on.
        for (int repeated = sent + BURST; sent < repeated || stopping.isRunning(); sent++) {
            Map<String, Object> message = message(target, sent, "key", "k" + sent);
            await().pollInterval(Duration.ofMillis(10))
                    .until(() -> hosted(staying, sender).post("", message).status() == 200);
        }

        assertThat(outcome(throttled.awaitRef("slow"))).isEqualTo("link-lost");
        assertThat(socket.awaitClose().code()).isEqualTo(1012);
        socket.drain().stream()
                .filter(answer -> answer.has("state"))
                .forEach(ok -> acknowledged.add(ok.get("id").asString()));
    }

    private Hosted hosted(Service gateway, String id) {
        return new Hosted(http(gateway), id);
    }

    private Http http(Service gateway) {
        return gateway.http().token(suite.tokens().admin());
    }
}
