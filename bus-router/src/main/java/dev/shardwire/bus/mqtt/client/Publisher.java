package dev.shardwire.bus.mqtt.client;

import dev.shardwire.bus.mqtt.mapping.Message;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Refusal;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A client's PUBLISH and PUBREL. Each method completes once the packet has been answered. */
final class Publisher {
    private final Context context;
    private final Responding responding;

    /** The packet ids of the QoS 2 publishes that the client has yet to release, and those that are not in the log yet. */
    private final BitSet received;

    private final Set<Integer> unlogged = new HashSet<>(0);
    private int receivedCount;

    Publisher(Context context, Responding responding, BitSet received) {
        this.context = context;
        this.responding = responding;
        this.received = received;
        receivedCount = received.cardinality();
    }

    /**
     * Whether its answer would come in its order among those of publishes that are on their way to the log. Clears go one at a
     * time, since each may cut everybody's batch short.
     */
    boolean joinsLogged(Packet.Publish packet) {
        return context.mayPublish() && !packet.message().clears() && !isRepeat(packet.packetId(), packet.message());
    }

    boolean joinsLogged(Packet.Release packet) {
        return !unlogged.contains(packet.packetId());
    }

    CompletableFuture<?> publish(Packet.Publish packet) {
        Message message = packet.message();
        int packetId = packet.packetId();
        if (isRepeat(packetId, message)) {
            return answer(packetId, message.qos(), Reason.SUCCESS);
        } else if (!context.mayPublish()) {
            return refuse(packetId, message.qos(), forbidden());
        } else if (!message.needsTheLog()) {
            return context.sender().relay(message);
        }
        boolean isExactlyOnce = message.qos() == 2;
        if (isExactlyOnce) {
            receive(packetId);
            unlogged.add(packetId);
        }
        return context.sender()
                .log(
                        message,
                        isExactlyOnce && context.isPersistent()
                                ? context.session().receive(packetId)
                                : null)
                .handle((ids, failure) -> {
                    if (isExactlyOnce) {
                        unlogged.remove(packetId);
                    }
                    if (isExactlyOnce && failure != null) {
                        forget(packetId);
                    }
                    return failure == null
                            ? answer(packetId, message.qos(), Reason.SUCCESS)
                            : refuse(packetId, message.qos(), failure);
                });
    }

    /** A repeat finds its call closed, so it needs no note in the session. */
    CompletableFuture<?> reply(Packet.Reply packet) {
        int qos = packet.message().qos();
        if (qos == 2 && !received.get(packet.packetId())) {
            receive(packet.packetId());
        }
        return responding
                .answer(packet)
                .thenCompose(wasOpen ->
                        answer(packet.packetId(), qos, wasOpen ? Reason.SUCCESS : Reason.NO_MATCHING_SUBSCRIBERS));
    }

    /** @throws MqttRefusal where no packet can carry the refusal, so that the connection must end */
    CompletableFuture<Boolean> refuse(int packetId, int qos, Throwable failure) {
        MqttRefusal why = context.shared().refusals().apply(failure);
        if (qos == 0 || !context.dialect().isVersion5() || !why.isFinal()) {
            throw why;
        }
        context.output().send(context.packets().ack(qos == 1 ? Packets.PUBACK : Packets.PUBREC, packetId, why));
        return CompletableFuture.completedFuture(true);
    }

    CompletableFuture<?> release(Packet.Release packet) {
        int packetId = packet.packetId();
        boolean isKnown = received.get(packetId);
        if (isKnown) {
            forget(packetId);
        }
        // Redis goes first, or after a fault it would take the next message with this id for a repeat.
        CompletableFuture<?> released = isKnown && context.isPersistent()
                ? context.session().release(packetId)
                : CompletableFuture.completedFuture(true);
        return released.thenRun(() -> context.output()
                .send(context.packets()
                        .ack(
                                Packets.PUBCOMP,
                                packetId,
                                isKnown ? Reason.SUCCESS : Reason.PACKET_IDENTIFIER_NOT_FOUND)));
    }

    private CompletableFuture<Boolean> answer(int packetId, int qos, Reason reason) {
        if (qos > 0) {
            context.output().send(context.packets().ack(qos == 1 ? Packets.PUBACK : Packets.PUBREC, packetId, reason));
        }
        return CompletableFuture.completedFuture(true);
    }

    private boolean isRepeat(int packetId, Message message) {
        return message.qos() == 2 && received.get(packetId);
    }

    /** MQTT 3 cannot be told of the limit, so it holds there only where Redis keeps the ids. */
    private void receive(int packetId) {
        if ((context.dialect().isVersion5() || context.isPersistent()) && receivedCount >= Packets.RECEIVE_LIMIT) {
            throw new MqttRefusal(
                    Reason.RECEIVE_MAXIMUM_EXCEEDED,
                    "Over " + Packets.RECEIVE_LIMIT + " publishes await their PUBREL.");
        }
        received.set(packetId);
        receivedCount++;
    }

    private void forget(int packetId) {
        received.clear(packetId);
        receivedCount--;
    }

    private Refusal forbidden() {
        return context.caller().lacks(Scopes.BUS_PUBLISH, Scopes.SERVICE);
    }
}
