package dev.shardwire.system.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import tools.jackson.databind.JsonNode;

/** Makes peers of all three kinds through the public API alone, and drops their sockets after each test. */
final class Peers implements AfterEachCallback {
    private static final AtomicInteger NAMES = new AtomicInteger();

    private final List<TestSocket> sockets = new ArrayList<>();

    /** A peer of any kind. */
    interface Peer {
        String id();

        /** Returns {@code delivered}, or the failure's code. */
        String send(String target, Object data);

        /** The next message, with its {@code sender}, {@code prefix} and {@code data}. */
        JsonNode receive();
    }

    static String newId() {
        return "Éowyn " + NAMES.incrementAndGet() + "-ArgentDawn";
    }

    static Map<String, Object> message(String target, Object data, Object... more) {
        Map<String, Object> fields = new HashMap<>(Map.of("target", target, "prefix", "NOTE", "data", data));
        for (int i = 0; i < more.length; i += 2) {
            fields.put((String) more[i], more[i + 1]);
        }
        return fields;
    }

    static Map<String, Object> sendFrame(String target, Object data, Object... more) {
        Map<String, Object> frame = message(target, data, more);
        frame.put("type", "send");
        return frame;
    }

    static Map<String, Object> frame(String type, Object... fields) {
        Map<String, Object> frame = new HashMap<>(Map.of("type", type));
        for (int i = 0; i < fields.length; i += 2) {
            frame.put((String) fields[i], fields[i + 1]);
        }
        return frame;
    }

    static String outcome(JsonNode answer) {
        return answer.path("type").asString().equals("error")
                ? answer.get("code").asString()
                : "delivered";
    }

    Hosted hosted(Service gateway) {
        return hosted(gateway, Map.of());
    }

    Hosted hosted(Service gateway, Map<String, ?> settings) {
        Hosted peer = new Hosted(gateway.http(), newId());
        gateway.http().put(peer.path(""), settings).expect(201);
        return peer;
    }

    ObjectPeer object(Service gateway) {
        return object(gateway.http(), newId(), "&listen=*");
    }

    ObjectPeer object(Http gateway, String id, String query) {
        return new ObjectPeer(id, connect(gateway, "/v1/ws?peer=" + Http.escape(id) + query));
    }

    PacketPeer packet(Service gateway) {
        return packet(gateway.http(), newId());
    }

    PacketPeer packet(Http gateway, String id) {
        return new PacketPeer(id, connect(gateway, "/v1/packets?peer=" + Http.escape(id)), gateway);
    }

    private TestSocket connect(Http gateway, String path) {
        TestSocket socket = gateway.socket(path);
        sockets.add(socket);
        JsonNode first = socket.next();
        assertThat(first.path("type").asString()).as(first.toString()).isEqualTo("ready");
        return socket;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        sockets.forEach(TestSocket::abort);
        sockets.clear();
    }

    record Hosted(Http http, String id) implements Peer {
        String path(String rest) {
            return "/v1/peers/" + Http.escape(id) + rest;
        }

        Hosted via(Service gateway) {
            return new Hosted(gateway.http(), id);
        }

        Reply post(String query, Object message) {
            return http.post(path("/messages" + query), message);
        }

        JsonNode inbox(String query) {
            return http.get(path("/inbox" + query)).expect(200).json();
        }

        JsonNode status(JsonNode message) {
            return http.get(path("/messages/" + message.get("id").asString()))
                    .expect(200)
                    .json();
        }

        @Override
        public String send(String target, Object data) {
            Reply reply = post("?wait=15", message(target, data));
            return reply.status() == 200 ? reply.json().get("state").asString() : reply.code();
        }

        @Override
        public JsonNode receive() {
            JsonNode page = inbox("?limit=1&wait=15");
            http.delete(path("/inbox?upTo=" + page.get("cursor").asString())).expect(204);
            return page.at("/messages/0");
        }
    }

    record ObjectPeer(String id, TestSocket socket) implements Peer {
        @Override
        public String send(String target, Object data) {
            return outcome(socket.request(sendFrame(target, data)));
        }

        @Override
        public JsonNode receive() {
            return socket.await("object");
        }
    }

    /** Frames and cuts as docs/reference/wire-format.md says, and borrows only the serializer of /v1/inspect. */
    record PacketPeer(String id, TestSocket socket, Http http) implements Peer {
        record Received(String sender, int priority, List<byte[]> packets) {}

        static byte[] packet(int id, boolean last, String piece) {
            return ((char) 1 + "" + (char) id + (char) (last ? 2 : 1) + piece).getBytes(UTF_8);
        }

        /** The packets of a message with this string, of letters only. */
        static List<byte[]> packetsOf(int id, String letters) {
            String message = "^1^T^N1^SNOTE^N2^S" + letters + "^t^^";
            List<byte[]> packets = new ArrayList<>();
            for (int at = 0; at < message.length(); at += 245) {
                int end = Math.min(at + 245, message.length());
                packets.add(packet(id, end == message.length(), message.substring(at, end)));
            }
            return packets;
        }

        void write(String target, byte[] packet) {
            byte[] name = target.getBytes(UTF_8);
            socket.sendBinary(ByteBuffer.allocate(2 + name.length + packet.length)
                    .put((byte) 1)
                    .put((byte) name.length)
                    .put(name)
                    .put(packet)
                    .array());
        }

        void write(String target, List<byte[]> packets) {
            packets.forEach(packet -> write(target, packet));
        }

        String nextOutcome() {
            return outcome(socket.await(frame -> frame.has("packetId")));
        }

        Received read() {
            List<byte[]> packets = new ArrayList<>();
            while (true) {
                byte[] frame = socket.awaitBinary();
                int nameEnd = 2 + (frame[1] & 0xFF);
                packets.add(Arrays.copyOfRange(frame, nameEnd, frame.length));
                if (frame[nameEnd + 2] == 2) {
                    return new Received(new String(frame, 2, nameEnd - 2, UTF_8), frame[0], packets);
                }
            }
        }

        @Override
        public String send(String target, Object data) {
            http.post("/v1/inspect", Map.of("prefix", "NOTE", "data", data))
                    .expect(200)
                    .json()
                    .get("packets")
                    .forEach(packet -> write(target, packet.binaryValue()));
            return nextOutcome();
        }

        @Override
        public JsonNode receive() {
            Received received = read();
            JsonNode seen = http.post("/v1/inspect", Map.of("packets", received.packets))
                    .expect(200)
                    .json();
            return TestJson.parse(TestJson.text(
                    Map.of("sender", received.sender, "prefix", seen.get("prefix"), "data", seen.get("data"))));
        }
    }
}
