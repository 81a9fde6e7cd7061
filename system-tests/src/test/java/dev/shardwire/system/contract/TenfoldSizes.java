package dev.shardwire.system.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.shardwire.system.contract.Operation.Call;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One request or frame that is ten times too large, too deep or too long in a name. */
abstract class TenfoldSizes extends TenfoldLimits {
    private static final String HUGE = "\"" + "x".repeat(10 * MIB) + "\"";
    private static final String DEEP = "[".repeat(1_000) + "]".repeat(1_000);
    private static final String LONG_NAME = "n".repeat(1_280);
    private static final String NAMES =
            "service|id|messageId|session|path|name|bus|a|b|parent|child|within|from|under|topic|pattern|sub|key|prefix|target|sender|replaces";

    TenfoldSizes(Stage stage) {
        super(stage);
    }

    @TestFactory
    Stream<DynamicTest> sizeNestingAndNamesOfRequests() {
        return stage.operations()
                .map(operation -> dynamicTest(operation.toString(), () -> {
                    Call good = operation.example();
                    Function<Call, Reply> send = call -> call.send(stage.http(operation.jar()));
                    for (String parameter : operation.parameters()) {
                        if (parameter.matches(NAMES)) {
                            assertThat(send.apply(good.with(parameter, LONG_NAME))
                                            .status())
                                    .as("%s with a long %s", operation, parameter)
                                    .isIn(400, 404);
                        }
                    }
                    if (good.body() instanceof JsonNode body) {
                        send.apply(good.withBody("{\"data\":" + HUGE + "}")).expect(413);
                        assertRefused(
                                body,
                                operation.fields(),
                                mutant -> send.apply(good.withBody(mutant)).json());
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> nestingAndNamesOfFrames() {
        return stage.channels()
                .flatMap(channel -> channel.textFromClient()
                        .map(message -> dynamicTest(channel + " " + message, () -> {
                            try (TestSocket socket = stage.open(channel, stage.tokenForEverything(), message.type())) {
                                ObjectNode example =
                                        (ObjectNode) message.examples().get(0).deepCopy();
                                List<String> fields = message.fields().stream()
                                        .filter(field -> !field.equals("ref"))
                                        .toList();
                                assertRefused(
                                        example.without("ref"),
                                        fields,
                                        mutant -> socket.send(mutant).await("error"));
                            }
                        })));
    }

    @TestFactory
    Stream<DynamicTest> sizeOfFrames() {
        return stage.channels()
                .map(channel -> dynamicTest(channel.toString(), () -> {
                    // A link's limit is twice a message's.
                    int bytes = channel.path().equals("/v1/link") ? 21 * MIB : 10 * MIB;
                    try (TestSocket socket = stage.open(channel, stage.tokenForEverything(), "ping")) {
                        sendUntilClosed(() -> socket.send("\"" + "x".repeat(bytes) + "\""));
                        assertThat(socket.awaitClose().code()).isEqualTo(1009);
                    }
                }));
    }

    @Test
    void entrySizeAndTreeDepth() {
        var entry = Map.of("addresses", List.of("a:1"), "metadata", Map.of("notes", "x".repeat(160 << 10)));
        stage.http(Jar.NAMING).put("/v1/services/zone/instances/big", entry).expect(413);
        stage.http(Jar.BUS).post("/v1/buses", Map.of("path", "/d".repeat(640))).expect(400);
    }

    /** @param answerTo gives the problem or the error frame */
    private static void assertRefused(JsonNode example, List<String> fields, Function<JsonNode, JsonNode> answerTo) {
        for (JsonPointer place : Mutations.places(example, fields)) {
            assertThat(answerTo.apply(Mutations.with(example, place, DEEP))
                            .path("code")
                            .asString(""))
                    .as("a deep %s in %s", place, example)
                    .isEqualTo("too-deep");
            if (place.toString().matches("(/register/0|/message)?/(" + NAMES + ")")) {
                JsonNode answer = answerTo.apply(Mutations.with(example, place, "\"" + LONG_NAME + "\""));
                assertThat(answer.path("status").asInt(0))
                        .as("a long %s in %s: %s", place, example, answer)
                        .isIn(400, 404);
            }
        }
    }
}
