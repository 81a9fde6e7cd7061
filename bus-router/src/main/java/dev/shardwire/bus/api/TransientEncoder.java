package dev.shardwire.bus.api;

import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.memory.Pool;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Encodes transient messages for sockets. It keeps the JSON of the last envelope, which the next one mostly shares. */
final class TransientEncoder implements TransientMessage.Encoder<MessageJson> {
    private static final byte[] DATA = "\"data\":".getBytes(UTF_8);

    private @Nullable Envelope lastEnvelope;
    private Attributes lastAttributes = Attributes.NONE;
    private byte[] start = {};
    private byte[] runFields = {};

    @Override
    public MessageJson encode(TransientMessage message) {
        use(message);
        TransientMessage.Slot slot = message.slot();
        byte[] beforeData = slot == null
                ? DATA
                : ("\"replaces\":" + quote(slot.name()) + ",\"publisher\":" + quote(slot.publisher()) + ",\"data\":")
                        .getBytes(UTF_8);
        if (message.data().length <= Pool.SMALL_BYTES) {
            return new MessageJson(Json.closed(start, beforeData, message.data()));
        }
        ByteBuffer joined = ByteBuffer.allocate(start.length + beforeData.length);
        return new MessageJson(joined.put(start).put(beforeData).array(), message.data());
    }

    /** The end of a run's head. It is the same array for as long as messages differ only in their data. */
    byte[] runFields(TransientMessage message) {
        use(message);
        return runFields;
    }

    private void use(TransientMessage message) {
        Envelope envelope = message.envelope();
        if (!envelope.equals(lastEnvelope) || !message.attributes().equals(lastAttributes)) {
            lastEnvelope = envelope;
            lastAttributes = message.attributes();
            String fields = "\"transient\":true,\"topic\":" + quote(envelope.topic()) + ",\"sender\":"
                    + quote(envelope.sender().text()) + ",\"size\":0" + JsonEncoder.fieldsOf(lastAttributes);
            start = (fields + ',').getBytes(UTF_8);
            runFields = (fields + '}').getBytes(UTF_8);
        }
    }
}
