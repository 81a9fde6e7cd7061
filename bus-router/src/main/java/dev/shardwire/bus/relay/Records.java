package dev.shardwire.bus.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.MqttFields;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;

/** The bytes of a batch between routers: records, each of them its {@link Kind} and then its fields. */
final class Records {
    /** Stored nowhere, but routers of two releases may meet. So add new ones at the end. */
    enum Kind {
        /** Says only that its sender is there. */
        BEAT,
        /** Asks for a {@link #ROSTER}. */
        HELLO,
        /** All of its sender's responders. */
        ROSTER,
        SERVE,
        UNSERVE,
        CALL,
        OUTCOME,
        /** What the transient messages after it have in common. */
        ENVELOPE,
        MESSAGE,
        /** A transient message, and the members of shares that are to get it. */
        SHARED
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    private final ByteBuf bytes;

    /** An empty one to write. */
    Records() {
        bytes = Unpooled.buffer();
    }

    Records(byte[] batch) {
        bytes = Unpooled.wrappedBuffer(batch);
    }

    @SuppressWarnings("EnumOrdinal") // The order of the kinds is part of the protocol.
    Records put(Kind kind) {
        bytes.writeByte(kind.ordinal());
        return this;
    }

    Records put(long number) {
        bytes.writeLong(number);
        return this;
    }

    Records put(String text) {
        return put(text.getBytes(UTF_8));
    }

    Records put(byte[] value) {
        bytes.writeInt(value.length).writeBytes(value);
        return this;
    }

    Records put(Attributes attributes) {
        MqttFields mqtt = attributes.mqtt();
        put(attributes.subject()).put(attributes.headers()).bytes.writeBoolean(mqtt != null);
        return mqtt == null ? this : put(mqtt.flags()).put(mqtt.publisher()).put(mqtt.expiresAtMillis());
    }

    int size() {
        return bytes.readableBytes();
    }

    byte[] toBytes() {
        return ByteBufUtil.getBytes(bytes);
    }

    boolean hasMore() {
        return bytes.isReadable();
    }

    Kind kind() {
        return KINDS.get(bytes.readByte());
    }

    long number() {
        return bytes.readLong();
    }

    String text() {
        return bytes.readString(bytes.readInt(), UTF_8);
    }

    Attributes attributes() {
        return new Attributes(
                text(),
                text(),
                0,
                Attributes.Kind.PUBLISHED,
                bytes.readBoolean() ? MqttFields.of(number(), number(), number()) : null);
    }

    byte[] value() {
        byte[] value = new byte[bytes.readInt()];
        bytes.readBytes(value);
        return value;
    }
}
