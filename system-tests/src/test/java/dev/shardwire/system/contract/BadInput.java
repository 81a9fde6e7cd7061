package dev.shardwire.system.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.shardwire.system.contract.Channel.Message;
import dev.shardwire.system.contract.Operation.Call;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Every documented request and frame, spoilt. Each is answered, and none as the service's own fault. */
abstract class BadInput {
    private static final String PING = "{\"type\":\"ping\"}";

    private final Stage stage;

    BadInput(Stage stage) {
        this.stage = stage;
    }

    @TestFactory
    Stream<DynamicTest> requests() {
        return stage.operations()
                .map(operation -> dynamicTest(operation.toString(), () -> {
                    stage.reset(operation.jar());
                    List<String> faults = new ArrayList<>();
                    for (Call call : mutantsOf(operation)) {
                        Reply reply = send(call);
                        if (reply.status() >= 500 || (reply.status() >= 400 && !isProblem(reply))) {
                            faults.add("%s: %d %.200s".formatted(call, reply.status(), reply.body()));
                        } else if (reply.status() < 300 && undoesTheExamples(operation)) {
                            stage.reset(operation.jar());
                        }
                    }
                    assertThat(faults).as("seed %d", Mutations.SEED).isEmpty();
                }));
    }

    @TestFactory
    Stream<DynamicTest> frames() {
        return stage.channels()
                .flatMap(channel -> channel.fromClient().stream()
                        .map(message -> dynamicTest(channel + " " + message, () -> {
                            stage.reset(Jar.BUS);
                            stage.reset(channel.jar());
                            List<String> faults = new ArrayList<>();
                            if (!message.isBinary()) {
                                sendSpoiltFields(channel, message, faults);
                            }
                            try (TestSocket socket = open(channel, message)) {
                                sendDamagedFrames(socket, message);
                                assertThat(socket.request(PING).path("type").asString())
                                        .isEqualTo("pong");
                                socket.drain().stream()
                                        .filter(BadInput::isOwnFault)
                                        .forEach(answer -> faults.add(message + ", damaged: " + answer));
                            }
                            assertThat(faults).as("seed %d", Mutations.SEED).isEmpty();
                        })));
    }

    private static List<Call> mutantsOf(Operation operation) {
        Call good = operation.example();
        var mutations = new Mutations(operation);
        List<Call> mutants = new ArrayList<>();
        for (String parameter : operation.parameters()) {
            for (String json : Mutations.VALUES) {
                mutants.add(good.with(
                        parameter, json.startsWith("\"") ? TestJson.parse(json).asString() : json));
            }
            Mutations.ENCODED.forEach(value -> mutants.add(good.withEncoded(parameter, value)));
        }
        mutants.add(good.with("unheard-of", "1"));
        mutations.trees(operation.bodies(), operation.fields()).forEach(body -> mutants.add(good.withBody(body)));
        for (JsonNode body : operation.bodies()) {
            mutations.damaged(body.toString().getBytes(UTF_8)).forEach(bytes -> mutants.add(good.withBody(bytes)));
        }
        if (good.body() != null) {
            Mutations.VALUES.forEach(json -> mutants.add(good.withBody(json)));
            mutants.add(good.withBody(null));
        }
        return mutants;
    }

    private Reply send(Call call) {
        Http http = stage.http(call.operation().jar());
        try {
            return call.send(http);
        } catch (UncheckedIOException e) {
            throw new AssertionError("No answer to " + call, e);
        }
    }

    /** Otherwise most later mutants would get no further than "not found". */
    private static boolean undoesTheExamples(Operation operation) {
        return operation.name().matches("(DELETE|PATCH) .*}|POST /v1/detach");
    }

    private static boolean isProblem(Reply reply) {
        return reply.header("Content-Type").startsWith("application/problem+json")
                && !reply.code().isEmpty()
                && !reply.json().path("detail").asString("").isEmpty();
    }

    private void sendSpoiltFields(Channel channel, Message message, List<String> faults) {
        List<JsonNode> examples = message.examples().stream()
                .<JsonNode>map(example -> ((ObjectNode) example.deepCopy()).without("ref"))
                .toList();
        List<String> fields =
                message.fields().stream().filter(field -> !field.equals("ref")).toList();
        TestSocket socket = open(channel, message);
        for (JsonNode mutant : new Mutations(message).trees(examples, fields)) {
            JsonNode answer = request(socket, mutant);
            if (isOwnFault(answer)) {
                faults.add(mutant + ": " + answer);
            }
            // A socket takes only one.
            if (message.type().equals("hello") && !answer.has("code")) {
                socket.close();
                socket = open(channel, message);
            }
        }
        socket.close();
    }

    private static JsonNode request(TestSocket socket, JsonNode frame) {
        try {
            return socket.request(frame.isEmpty() ? "{\"type\":null}" : frame);
        } catch (AssertionError e) {
            throw new AssertionError("No answer to " + frame + ". " + e.getMessage(), e);
        }
    }

    private static void sendDamagedFrames(TestSocket socket, Message message) {
        var mutations = new Mutations(message);
        if (message.isBinary()) {
            for (int round = 0; round < 20; round++) {
                mutations.damaged(PacketFrames.wholeMessageTo(Stage.HOSTED)).forEach(socket::sendBinary);
            }
            return;
        }
        ObjectNode example = (ObjectNode) message.examples().get(0);
        byte[] good = example.toString().getBytes(UTF_8);
        mutations.damaged(good).forEach(bytes -> socket.send(new String(bytes, UTF_8)));
        socket.sendBinary(good);
        for (String json : Mutations.VALUES) {
            socket.send(json);
            // A ref comes back as it was sent, and the schema check would read this one as no number.
            if (!json.equals(Mutations.BEYOND_A_DOUBLE)) {
                String rest = example.deepCopy().without("ref").toString().substring(1);
                socket.send("{\"ref\":" + json + "," + rest);
            }
        }
    }

    /** A spoilt stamp or deadline can say that a request was held up for years, and these codes are the right answers. */
    private static boolean isOwnFault(JsonNode answer) {
        return answer.path("type").asString("").equals("error")
                && answer.path("status").asInt(500) >= 500
                && !answer.path("code").asString("").matches("link-lost|timeout");
    }

    private TestSocket open(Channel channel, Message message) {
        return stage.open(channel, stage.tokenForEverything(), message.type());
    }
}
