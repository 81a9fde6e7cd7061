package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.ObjectJson;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.socket.WireSocket;
import java.util.List;

/** How one kind of socket takes a message. */
interface Encoding {
    /** Throws a Refusal if the peer cannot take it. */
    List<byte[]> encode(PeerMessage message);

    boolean wants(String prefix);

    /** @param ownFields see {@link Outgoing#objectFrame}. Without any, all sockets get the same list */
    List<byte[]> encode(Outgoing message, String ownFields);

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
            return ObjectJson.frame(message.id(), message.envelope().sender(), structure, "");
        }

        @Override
        public boolean wants(String prefix) {
            return inbox.isStarted() || handlers.handle(prefix);
        }

        @Override
        public List<byte[]> encode(Outgoing message, String ownFields) {
            return message.objectFrame(ownFields);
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
        public boolean wants(String prefix) {
            return true;
        }

        @Override
        public List<byte[]> encode(Outgoing message, String ownFields) {
            return message.packetFrames(structures);
        }

        @Override
        public boolean write(List<byte[]> encoded, WireSocket socket) {
            return encoded.stream().allMatch(socket::sendBinary);
        }
    }
}
