package dev.shardwire.bus.mqtt.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.mqtt.packet.Outgoing;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.bus.mqtt.session.SessionState;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends a client its messages, and follows those of QoS 1 and 2 until it has acknowledged them. */
final class InFlight {
    static final String TOO_LARGE = "mqtt-too-large";

    private static final int MAX_PACKET_ID = 65_535;
    private static final int MAX_IN_MEMORY = 1024;
    private static final int MAX_STORED = 256;

    /**
     * What a message's source needs to hear.
     *
     * @param isStored whether a later connection is to finish the delivery
     * @param taken runs once the client has the message, and returns the ticket of a job to acknowledge, or empty text
     */
    record Receipt(boolean isStored, Supplier<String> taken) {
        static final Receipt NONE = new Receipt(false, () -> "");
        static final Receipt STORED = new Receipt(true, () -> "");
    }

    private enum Stage {
        PUBLISHED,
        /** The client has it, and its PUBREL waits for Redis. */
        RECEIVED,
        RELEASED
    }

    private record Sent(Packets.Delivery delivery, Receipt receipt, Stage stage) {
        Sent at(Stage next) {
            return new Sent(delivery, receipt, next);
        }
    }

    private final Context context;
    private final int window;
    private final IntObjectMap<Sent> byPacketId = new IntObjectHashMap<>(2);

    /** What an earlier connection sent and this one has yet to repeat. Their packet ids stay theirs. */
    private final Map<Integer, SessionState.Sent> unrepeated = new HashMap<>(0);

    private final List<Runnable> waiting = new ArrayList<>(0);
    private int lastPacketId;
    private long lastMicros;

    InFlight(Context context) {
        this.context = context;
        window = Math.min(context.dialect().receiveMaximum(), context.isPersistent() ? MAX_STORED : MAX_IN_MEMORY);
    }

    void resume(Map<Integer, SessionState.Sent> stored) {
        // Far from where the last connection was, so that a late acknowledgement is unlikely to fit another message.
        lastPacketId = ThreadLocalRandom.current().nextInt(MAX_PACKET_ID);
        stored.entrySet().stream()
                .sorted(Comparator.comparingLong(one -> one.getValue().atMicros()))
                .forEach(one -> {
                    if (one.getValue().messageId().isEmpty()) {
                        byPacketId.put(
                                one.getKey(), new Sent(one.getValue().delivery(), Receipt.STORED, Stage.RELEASED));
                        answer(Packets.PUBREL, one.getKey(), Reason.SUCCESS);
                    } else {
                        unrepeated.put(one.getKey(), one.getValue());
                    }
                });
    }

    /** Call it once all owed retained values have been sent. Those that were not among them have been replaced. */
    void giveUpRetainedValues() {
        Map.copyOf(unrepeated).forEach((packetId, earlier) -> {
            if (earlier.isRetainedValue()) {
                unrepeated.remove(packetId);
                var sent = new Sent(earlier.delivery(), Receipt.STORED, Stage.PUBLISHED);
                if (earlier.delivery().qos() == 2) {
                    release(packetId, sent);
                } else {
                    finish(packetId, sent);
                }
            }
        });
    }

    /** How many more messages of QoS 1 and 2 the client takes. */
    int room() {
        return Math.max(0, window - byPacketId.size());
    }

    /** Runs once all is written, and there is {@link #room}. */
    void whenReady(Runnable resume) {
        context.output().whenWritten(() -> {
            if (room() > 0) {
                resume.run();
            } else {
                waiting.add(resume);
            }
        });
    }

    /** How an earlier connection sent the message; null if none did. */
    Packets.@Nullable Delivery earlierDeliveryOf(Outgoing message) {
        SessionState.Sent earlier = unrepeated.get(earlierPacketIdOf(message));
        return earlier == null ? null : earlier.delivery();
    }

    /** False if there is no room for it. With QoS 0 the receipt hears nothing. */
    boolean send(Outgoing message, Packets.Delivery wanted, Receipt receipt) {
        if (wanted.qos() > 0 && room() == 0) {
            return false;
        }
        int earlierId = receipt.isStored ? earlierPacketIdOf(message) : 0;
        Packets.Delivery delivery = earlierId == 0
                ? wanted
                : requireNonNull(unrepeated.get(earlierId)).delivery();
        int packetId = earlierId != 0 || delivery.qos() == 0 ? earlierId : freePacketId();
        byte[] head = context.packets().publishHead(message, delivery, packetId, earlierId != 0, context.nowMillis());
        byte[] tail = context.packets().tailOf(message);
        if (head != null && !context.output().takeRoom(head.length + tail.length, message.payload())) {
            return false;
        }
        if (packetId != 0) {
            begin(packetId, message, new Sent(delivery, receipt, Stage.PUBLISHED), head != null);
        }
        if (head == null) {
            context.shared().drops().record(TOO_LARGE, context.session().name().clientId());
        } else {
            context.packets().sent(message);
            context.output().send(head);
            context.output().send(tail);
            context.output().send(message.payload());
        }
        return true;
    }

    /** One that fits no message in flight is passed over, since it may be meant for an earlier connection. */
    void acknowledge(Packet.Ack ack) {
        int packetId = ack.packetId();
        Sent sent = byPacketId.get(packetId);
        if (sent == null) {
            if (ack.type() == MqttMessageType.PUBREC && !ack.isRefusal() && !unrepeated.containsKey(packetId)) {
                answer(Packets.PUBREL, packetId, Reason.PACKET_IDENTIFIER_NOT_FOUND);
            }
        } else if (sent.stage == Stage.RELEASED && ack.type() == MqttMessageType.PUBCOMP) {
            finish(packetId, sent);
        } else if (sent.stage == Stage.RELEASED && ack.type() == MqttMessageType.PUBREC) {
            answer(Packets.PUBREL, packetId, Reason.SUCCESS);
        } else if (sent.stage == Stage.PUBLISHED
                && ack.type() == (sent.delivery.qos() == 1 ? MqttMessageType.PUBACK : MqttMessageType.PUBREC)) {
            if (sent.delivery.qos() == 1 || ack.isRefusal()) {
                finish(packetId, sent);
            } else {
                release(packetId, sent);
            }
        }
    }

    private void begin(int packetId, Outgoing message, Sent sent, boolean fits) {
        boolean isRepeat = !unrepeated.isEmpty() && unrepeated.remove(packetId) != null;
        byPacketId.put(packetId, sent);
        if (!fits) {
            // The standard has it count as delivered. Its source is still in the middle of handing it over.
            context.shared().loop().execute(() -> finish(packetId, sent));
        } else if (sent.receipt.isStored && !isRepeat) {
            Output.Hold hold = context.output().hold();
            context.after(store(packetId, message.id(), message.isRetainedValue(), sent, ""), hold::release);
        }
    }

    /** The PUBREL waits for Redis, since a PUBLISH that was repeated after it would be taken for a new message. */
    private void release(int packetId, Sent sent) {
        String ticket = sent.receipt.taken.get();
        Runnable released = () -> {
            byPacketId.put(packetId, sent.at(Stage.RELEASED));
            answer(Packets.PUBREL, packetId, Reason.SUCCESS);
        };
        if (sent.receipt.isStored) {
            byPacketId.put(packetId, sent.at(Stage.RECEIVED));
            context.after(store(packetId, "", false, sent, ticket), released);
        } else {
            released.run();
        }
    }

    private void finish(int packetId, Sent sent) {
        byPacketId.remove(packetId);
        String ticket = sent.stage == Stage.PUBLISHED ? sent.receipt.taken.get() : "";
        if (sent.receipt.isStored) {
            context.after(context.session().sent(packetId, null, ticket), () -> {});
        }
        // Queued, so that all acknowledgements that came together make room together.
        waiting.forEach(context.shared().loop()::execute);
        waiting.clear();
    }

    private CompletableFuture<?> store(
            int packetId, String messageId, boolean isRetainedValue, Sent sent, String ticket) {
        lastMicros = Math.max(lastMicros + 1, context.replica().redis().nowMicros());
        return context.session()
                .sent(packetId, new SessionState.Sent(messageId, isRetainedValue, sent.delivery, lastMicros), ticket);
    }

    private void answer(int type, int packetId, Reason reason) {
        context.output().send(context.packets().ack(type, packetId, reason));
    }

    /** 0 for none. */
    private int earlierPacketIdOf(Outgoing message) {
        for (Map.Entry<Integer, SessionState.Sent> one : unrepeated.entrySet()) {
            if (one.getValue().messageId().equals(message.id())
                    && one.getValue().isRetainedValue() == message.isRetainedValue()) {
                return one.getKey();
            }
        }
        return 0;
    }

    private int freePacketId() {
        do {
            lastPacketId = lastPacketId % MAX_PACKET_ID + 1;
        } while (byPacketId.containsKey(lastPacketId) || unrepeated.containsKey(lastPacketId));
        return lastPacketId;
    }
}
