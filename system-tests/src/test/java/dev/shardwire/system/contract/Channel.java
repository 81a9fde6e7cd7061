package dev.shardwire.system.contract;

import dev.shardwire.testkit.Jar;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One socket path of an AsyncAPI document, with the messages that go each way on it. */
record Channel(Jar jar, String path, List<Message> fromClient, List<Message> fromServer) {
    /** @param pointer where it stands in the document */
    record Message(String pointer, JsonNode document) {
        /** The {@code type} of a text frame, or {@code binary}. */
        String type() {
            return isBinary() ? "binary" : property("type").path("const").asString();
        }

        boolean isBinary() {
            return document.at(pointer + "/contentType").asString("").equals("application/octet-stream");
        }

        List<JsonNode> examples() {
            return document.at(pointer + "/examples")
                    .valueStream()
                    .map(example -> example.path("payload"))
                    .toList();
        }

        List<String> fields() {
            return List.copyOf(schema().path("properties").propertyNames());
        }

        JsonNode schema() {
            return document.at(follow(document, pointer + "/payload"));
        }

        private JsonNode property(String name) {
            return schema().path("properties").path(name);
        }

        @Override
        public String toString() {
            return pointer.substring(pointer.lastIndexOf('/') + 1);
        }
    }

    static Stream<Channel> allOf(Jar jar, JsonNode document) {
        return document.path("channels")
                .propertyStream()
                .map(channel -> new Channel(
                        jar,
                        channel.getValue().path("address").asString(),
                        // The document speaks for the service.
                        messages(document, channel.getKey(), "receive"),
                        messages(document, channel.getKey(), "send")));
    }

    Stream<Message> textFromClient() {
        return fromClient.stream().filter(message -> !message.isBinary());
    }

    private static List<Message> messages(JsonNode document, String channel, String action) {
        return document.path("operations")
                .valueStream()
                .filter(operation -> operation.path("action").asString().equals(action))
                .filter(operation -> operation.at("/channel/$ref").asString().equals("#/channels/" + channel))
                .flatMap(operation -> operation.path("messages").valueStream())
                .map(message -> new Message(follow(document, target(message)), document))
                .toList();
    }

    private static String follow(JsonNode document, String pointer) {
        JsonNode node = document.at(pointer);
        return node.has("$ref") ? follow(document, target(node)) : pointer;
    }

    private static String target(JsonNode reference) {
        return reference.path("$ref").asString().substring(1);
    }

    @Override
    public String toString() {
        return jar.module() + " " + path;
    }
}
