package dev.shardwire.bench.mqtt;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Connection;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Tally;

/** An MQTT 3.1.1 client over TCP with a clean session, one topic and one QoS, which is 0 or 1. */
final class MqttSocket extends Connection {
    private static final int CONNECT = 0x10;
    private static final int CONNACK = 0x20;
    private static final int PUBLISH = 0x30;
    private static final int PUBACK = 0x40;
    private static final int SUBSCRIBE = 0x82;
    private static final int SUBACK = 0x90;

    private static final int LEVEL = 4;
    private static final int CLEAN_SESSION = 2;
    private static final int LONGEST_KEEP_ALIVE = 65_535;
    private static final int PACKET_IDS = 65_535;
    private static final byte[] TOPIC = text("world/event");

    final Tally deliveries = new Tally();
    final Tally acknowledgements = new Tally();

    private final Loop loop;
    private final Payloads payloads;
    private final int qos;
    private boolean accepted;

    MqttSocket(Loop loop, int port, Payloads payloads, int qos) {
        super(loop, port);
        this.loop = loop;
        this.payloads = payloads;
        this.qos = qos;
    }

    MqttSocket connect(String clientId) {
        var body = new Bytes().add(text("MQTT")).addByte(LEVEL).addByte(CLEAN_SESSION);
        return request(CONNECT, body.addBigEndian(LONGEST_KEEP_ALIVE, 2).add(text(clientId)));
    }

    MqttSocket subscribe() {
        return request(SUBSCRIBE, new Bytes().addBigEndian(1, 2).add(TOPIC).addByte(qos));
    }

    /** Sends a batch in one write. */
    void publish(long first, int count) {
        if (qos > 0 && first + count - acknowledgements.count() > PACKET_IDS) {
            throw new IllegalStateException("MQTT has packet ids for only " + PACKET_IDS + " messages in flight");
        }
        for (long number = first; number < first + count; number++) {
            begin(PUBLISH | (qos << 1), TOPIC.length + 2 * qos + payloads.length(number));
            out.add(TOPIC);
            if (qos > 0) {
                out.addBigEndian(packetId(number), 2);
            }
            payloads.write(number, out);
        }
        flush();
    }

    @Override
    protected int decode(byte[] bytes, int from, int to) {
        int body = from + 1;
        int length = 0;
        int shift = 0;
        do {
            if (body == to) {
                return from;
            }
            length |= (bytes[body] & 0x7F) << shift;
            shift += 7;
        } while (bytes[body++] < 0);
        int end = body + length;
        if (end > to) {
            return from;
        }

        int header = bytes[from] & 0xFF;
        if (header == (PUBLISH | (qos << 1)) && Scan.startsWith(bytes, body, end, TOPIC)) {
            int id = body + TOPIC.length;
            deliveries.arrived(payloads.numberOf(bytes, id + 2 * qos, end));
            if (qos > 0) {
                begin(PUBACK, 2);
                out.add(bytes, id, id + 2);
            }
        } else if (header == PUBACK && Scan.bigEndian(bytes, body, 2) == packetId(acknowledgements.count())) {
            acknowledgements.arrived(acknowledgements.count());
        } else if ((header == CONNACK && bytes[end - 1] == 0) || (header == SUBACK && bytes[end - 1] == qos)) {
            accepted = true;
        } else {
            throw Scan.unexpected(
                    "The broker sent a packet 0x%02x that was not due".formatted(header), bytes, body, end);
        }
        return end;
    }

    private MqttSocket request(int header, Bytes body) {
        accepted = false;
        begin(header, body.size());
        out.add(body);
        flush();
        loop.await("the broker's consent", () -> accepted);
        return this;
    }

    private void begin(int header, int length) {
        out.addByte(header);
        int rest = length;
        for (; rest > 0x7F; rest >>= 7) {
            out.addByte(rest | 0x80);
        }
        out.addByte(rest);
    }

    private static long packetId(long number) {
        return number % PACKET_IDS + 1;
    }

    private static byte[] text(String ascii) {
        return Bytes.of("\0" + (char) ascii.length() + ascii);
    }
}
