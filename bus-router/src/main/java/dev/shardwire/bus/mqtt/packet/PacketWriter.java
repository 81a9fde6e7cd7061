package dev.shardwire.bus.mqtt.packet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;

/** The bytes of one packet, or of a part of one. */
final class PacketWriter {
    private final ByteBuf out = Unpooled.buffer(64);

    PacketWriter oneByte(int value) {
        out.writeByte(value);
        return this;
    }

    PacketWriter twoBytes(int value) {
        out.writeShort(value);
        return this;
    }

    PacketWriter fourBytes(long value) {
        out.writeInt((int) value);
        return this;
    }

    PacketWriter variableInteger(int value) {
        int rest = value;
        for (; rest >= 0x80; rest >>= 7) {
            out.writeByte(rest | 0x80);
        }
        return oneByte(rest);
    }

    PacketWriter text(String text) {
        return binary(text.getBytes(UTF_8));
    }

    PacketWriter binary(byte[] bytes) {
        return twoBytes(bytes.length).raw(bytes);
    }

    PacketWriter raw(byte[] bytes) {
        out.writeBytes(bytes);
        return this;
    }

    /** With its length before it, as properties have and the rest of a packet does. */
    PacketWriter counted(PacketWriter part) {
        variableInteger(part.size()).out.writeBytes(part.out, 0, part.size());
        return this;
    }

    int size() {
        return out.writerIndex();
    }

    byte[] bytes() {
        return ByteBufUtil.getBytes(out);
    }

    /** The packet of which this is all but the fixed header. */
    byte[] packet(int firstByte) {
        return new PacketWriter().oneByte(firstByte).counted(this).bytes();
    }
}
