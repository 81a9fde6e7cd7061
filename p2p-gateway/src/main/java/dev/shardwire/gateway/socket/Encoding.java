package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.ObjectJson;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.group.GroupMessage;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.socket.WireSocket;
import java.util.List;

/** How one kind of socket takes a message. */
interface Encoding {
    /** Throws a Refusal if the peer cannot take it. */
    List<byte[]> encode(PeerMessage message);

    /** The same list for every member that gets the message, or an empty one if the peer does not want it. */
    List<byte[]> encode(GroupMessage message);

    /** False if the socket has closed. */
    boolean write(List<byte[]> encoded, WireSocket socket);

    /** One text frame, in parts. */
    record AsObject(Handlers handlers, InboxStream inbox) implements Encoding {
        @Override
        public List<byte[]> encode(PeerMessage message) {
            Structure structure = message.contents().structure();
            if (!handlers.handle(structure.prefix())) {
                throw Outcome.noHandler(message.envelope().target(), structure.prefix())
                        .refusal();
            }
            return ObjectJson.frame(message.id(), message.envelope().sender(), structure, null);
        }

        @Override
        public List<byte[]> encode(GroupMessage message) {
            boolean isWanted =
                    inbox.isStarted() || handlers.handle(message.structure().prefix());
            return isWanted ? message.objectFrame() : List.of();
        }

        @Override
        public boolean write(List<byte[]> encoded, WireSocket socket) {
            return socket.send(encoded.toArray(new byte[encoded.size()][]));
        }
    }

    /** A binary frame for each packet. */
    record AsPackets(StructureLayer structures) implements Encoding {
        @Override
        public List<byte[]> encode(PeerMessage message) {
            return message.packets()
                    .toFrames(message.envelope().priority(), message.envelope().sender());
        }

        @Override
        public List<byte[]> encode(GroupMessage message) {
            return message.packetFrames(structures);
        }

        @Override
        public boolean write(List<byte[]> encoded, WireSocket socket) {
            return encoded.stream().allMatch(socket::sendBinary);
        }
    }
}
