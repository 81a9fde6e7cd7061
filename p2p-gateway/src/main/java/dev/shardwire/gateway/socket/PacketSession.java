package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.PacketFrame;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.delivery.Parcel;
import dev.shardwire.gateway.group.GroupMessage;
import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.packet.Bags;
import dev.shardwire.gateway.packet.Packet;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.routing.Login;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A socket of a peer that runs the layers itself. The gateway is its layer 0, and passes on only whole messages. */
final class PacketSession extends PeerSession {
    static final CloseReason PEER_HOSTED = new CloseReason(4004, "peer-hosted");
    static final CloseReason TOO_MANY_BAGS = new CloseReason(4006, "too-many-bags");

    /** Tells the peer which of its messages a text frame is about. */
    private record About(
            String target, int packetId, @Nullable String id) {}

    private final Bags bags;

    PacketSession(SessionParts parts, ClientSocket client, String peer, Pace pace, Login login) {
        super(parts, client, peer, pace, login);
        bags = parts.openBags().create(this::discarded);
    }

    @Override
    String kind() {
        return "packet";
    }

    @Override
    public void onRequest(Request request) {
        switch (request.type()) {
            case "join" -> join(request);
            case "leave" -> leave(request);
            case "ignore" -> ignore(request);
            default -> throw request.unknownType("join", "leave", "ignore");
        }
    }

    @Override
    public void onBinary(byte[] bytes) {
        if (bags.isOverrun()) {
            socket().close(TOO_MANY_BAGS);
            return;
        }
        try {
            PacketFrame frame = PacketFrame.parse(bytes);
            Packets whole = bags.add(frame.peer(), Packet.parse(frame.packet()), System.nanoTime());
            if (whole != null) {
                takeIn(whole.joined().length);
                stamp(stamp -> send(frame, whole, stamp));
            }
        } catch (Refusal unreadable) {
            // It may have been a piece of any open message, which would now arrive shorter.
            bags.discardAll(Bags.abandoned("a frame that may have been part of it could not be read"));
            throw unreadable;
        } finally {
            parts.openBags().update(bags);
        }
    }

    @Override
    List<byte[]> encode(Parcel parcel) {
        return parcel.packets()
                .toFrames(parcel.envelope().priority(), parcel.envelope().sender());
    }

    @Override
    List<byte[]> encode(GroupMessage message) {
        return message.packetFrames(parts.structures());
    }

    @Override
    boolean write(List<byte[]> encoded) {
        return encoded.stream().allMatch(socket()::sendBinary);
    }

    @Override
    void onHostingChanged() {
        if (parts.hosted().contains(peer())) {
            socket().close(PEER_HOSTED);
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        bags.discardAll(Bags.abandoned("its connection closed"));
        parts.openBags().update(bags);
        super.onClose(reason);
    }

    private void send(PacketFrame last, Packets packets, long stamp) {
        String named = last.peer();
        int packetId = packets.id();

        try {
            String target = parts.access().target(client().caller(), named);
            // Without its first packets a message has no header, and without its last no end.
            parts.structures().unwrap(Serialized.join(packets));
            boolean fromAdmin = parts.access().isAdmin(client().caller());
            Envelope envelope = new Envelope(peer(), target, last.priority(), Interface.NETWORK, null, null, fromAdmin);
            parts.sending().send(envelope, packets, pace(), stamp).outcome().whenComplete((status, failure) -> {
                if (failure == null) {
                    socket().send(Json.frame("delivered", new About(named, packetId, status.id())));
                } else {
                    client().sendError(failure, new About(named, packetId, null));
                }
            });
        } catch (Refusal refusal) {
            discarded(new Bags.Address(named, packetId), refusal);
        }
    }

    private void discarded(Bags.Address bag, Refusal reason) {
        parts.drops().record(reason.code(), "packet id " + bag.id() + " of " + peer());
        client().sendError(reason, new About(bag.target(), bag.id(), null));
    }
}
