package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.access.SendReader;
import dev.shardwire.gateway.communication.PacketFrame;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.group.GroupAccess;
import dev.shardwire.gateway.packet.Bags;
import dev.shardwire.gateway.packet.Packet;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** A socket of a peer that runs the layers itself. The gateway is its layer 0, and passes on only whole messages. */
final class PacketSession extends PeerSession {
    static final CloseReason PEER_HOSTED = new CloseReason(4004, "peer-hosted");
    static final CloseReason TOO_MANY_BAGS = new CloseReason(4006, "too-many-bags");

    @Component
    record Factory(Parts parts, OpenBags openBags, SendReader reader, StructureLayer structures, Drops drops) {
        PacketSession of(ConnectedPeer peer) {
            return new PacketSession(this, peer);
        }
    }

    /** Tells the peer which of its messages a text frame is about. */
    private record About(
            String target, int packetId, @Nullable String id) {}

    private final OpenBags openBags;
    private final SendReader reader;
    private final StructureLayer structures;
    private final Drops drops;
    private final Bags bags;

    private PacketSession(Factory factory, ConnectedPeer peer) {
        super(factory.parts, "packet", peer, new Encoding.AsPackets(factory.structures));
        openBags = factory.openBags;
        reader = factory.reader;
        structures = factory.structures;
        drops = factory.drops;
        bags = openBags.create(this::discarded);
    }

    @Override
    void onOwnRequest(Request request) {
        throw request.unknownType("join", "leave", "ignore", "watch");
    }

    @Override
    public void onBinary(byte[] bytes) {
        if (isRemoved()) {
            return;
        }
        if (bags.isOverrun()) {
            peer.socket().close(TOO_MANY_BAGS);
            return;
        }
        try {
            PacketFrame frame = PacketFrame.parse(bytes);
            Packets whole = bags.add(frame.peer(), Packet.parse(frame.packet()), System.nanoTime());
            if (whole != null) {
                sender.takeIn(whole.joined().length);
                send(frame, whole);
            }
        } catch (Refusal unreadable) {
            // It may have been a piece of any open message, which would now arrive shorter.
            bags.discardAll(Bags.abandoned("a frame that may have been part of it could not be read"));
            throw unreadable;
        } finally {
            openBags.update(bags);
        }
    }

    @Override
    void onHostingChanged(boolean hosted) {
        if (hosted) {
            peer.socket().close(PEER_HOSTED);
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        bags.discardAll(Bags.abandoned("its connection closed"));
        openBags.update(bags);
        super.onClose(reason);
    }

    private void send(PacketFrame last, Packets packets) {
        var bag = new Bags.Address(last.peer(), packets.id());
        try {
            Envelope envelope = reader.readFromPackets(peer.client().caller(), peer.id(), last);
            Consumer<Rights> allowed =
                    rights -> sender.stamp(stamp -> send(bag, envelope.sentAs(null, rights), packets, stamp));
            groups.whenAllowed(
                    envelope,
                    GroupAccess.Use.SEND,
                    allowed,
                    why -> discarded(bag, Outcome.failed(why).refusal()));
        } catch (Refusal refusal) {
            discarded(bag, refusal);
        }
    }

    private void send(Bags.Address bag, Envelope envelope, Packets packets, long stamp) {
        try {
            Contents contents = new Contents.AsPackets(packets, structures);
            // Refuses a message that lacks its first packets or its last, as it then has no header or no end.
            contents.structure();
            sender.sendPackets(envelope, contents, stamp).outcome().whenComplete((status, failure) -> {
                if (failure == null) {
                    peer.socket().send(Json.frame("delivered", new About(bag.target(), bag.id(), status.id())));
                } else {
                    peer.client().sendError(failure, new About(bag.target(), bag.id(), null));
                }
            });
        } catch (Refusal refusal) {
            discarded(bag, refusal);
        }
    }

    private void discarded(Bags.Address bag, Refusal reason) {
        drops.record(reason.code(), "packet id " + bag.id() + " of " + peer.id());
        peer.client().sendError(reason, new About(bag.target(), bag.id(), null));
    }
}
