package dev.shardwire.bus.api;

import static dev.shardwire.bus.delivery.NumberedBatch.MAX_COPIED_FOR_ARRIVAL_BYTES;
import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.Run;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Encodes messages for sockets and feeds, on the state loop. Messages in a row mostly share their log entry and their
 * envelope, so it keeps the JSON of the last of each.
 */
@Component
public final class JsonEncoder implements OutgoingMessage.Encoder<MessageJson> {
    private static final String ID = "\"id\":\"";
    private static final String CURSOR = "\",\"cursor\":\"";

    private static final String DATA = ",\"data\":";

    private final TransientEncoder transients = new TransientEncoder();
    private String lastCursorPrefix = "";
    private byte[] beforeIdIndex = {};
    private byte[] beforeCursorIndex = {};
    private @Nullable Envelope lastEnvelope;
    private Attributes lastAttributes = Attributes.NONE;
    private byte[] beforeData = {};
    private List<OutgoingMessage> lastRun = List.of();
    private @Nullable RunJson runJson;
    private @Nullable RunBytes runBytes;

    /** A size or bandwidth as people write it: 500 rather than 500.0. */
    public static BigDecimal plain(double number) {
        BigDecimal shortest = BigDecimal.valueOf(number).stripTrailingZeros();
        return shortest.scale() < 0 && number < 1e18 ? shortest.setScale(0) : shortest;
    }

    /** Exact to the microsecond, and without trailing zeros. */
    public static BigDecimal millis(long micros) {
        return micros % 1000 == 0
                ? BigDecimal.valueOf(micros / 1000)
                : BigDecimal.valueOf(micros, 3).stripTrailingZeros();
    }

    @Override
    public MessageJson encode(NumberedBatch batch, int index) {
        LoggedMessage message = batch.logged(index);
        use(message.envelope(), message.attributes());
        byte[] data = message.data();
        // One piece is written fastest, but all the arrivals of a simulated message share its data.
        boolean isCopied = message.isArrival() ? data.length <= MAX_COPIED_FOR_ARRIVAL_BYTES : !message.isLarge();
        if (isCopied && !message.isArrival() && index < batch.size()) {
            usePrefixesOf(batch);
            byte[] digits = Positions.digitsOf(index);
            return new MessageJson(Json.closed(beforeIdIndex, digits, beforeCursorIndex, digits, beforeData, data));
        }
        // To resume from a retained value would be to miss the rest of them, and a queue needs no resuming.
        Attributes.Kind kind = message.attributes().kind();
        String cursor =
                kind == Attributes.Kind.RETAINED || kind == Attributes.Kind.JOB ? "" : CURSOR + batch.cursor(index);
        byte[] start = (ID + batch.id(index) + cursor).getBytes(ISO_8859_1);
        if (isCopied) {
            return new MessageJson(Json.closed(start, beforeData, data));
        }
        ByteBuffer joined = ByteBuffer.allocate(start.length + beforeData.length);
        return new MessageJson(joined.put(start).put(beforeData).array(), data);
    }

    RunJson encode(List<OutgoingMessage> run) {
        use(run);
        if (runJson == null) {
            byte[][] tails = new byte[run.size()][];
            long bytes = 0;
            for (int i = 0; i < tails.length; i++) {
                tails[i] = run.get(i).encodedBy(this).json();
                bytes += tails[i].length;
            }
            runJson = new RunJson(tails, bytes);
        }
        return runJson;
    }

    /** The head has the first message's fields, and the last one's cursor. */
    RunBytes encodeAsRun(List<OutgoingMessage> run) {
        use(run);
        if (runBytes == null) {
            NumberedBatch batch = run.get(0).batch();
            int first = run.get(0).index();
            List<byte[]> values = new ArrayList<>(run.size());
            run.forEach(message -> values.add(batch.logged(message.index()).data()));
            use(batch.logged(first).envelope(), batch.logged(first).attributes());
            String places = ID + batch.id(first) + CURSOR + batch.cursor(first) + "\",\"lastCursor\":\""
                    + batch.cursor(first + run.size() - 1);
            byte[] shared = Arrays.copyOf(beforeData, beforeData.length - DATA.length());
            runBytes = new RunBytes(Json.closed(places.getBytes(ISO_8859_1), shared), Run.body(values));
        }
        return runBytes;
    }

    TransientEncoder transients() {
        return transients;
    }

    @SuppressWarnings("ReferenceEquality") // All readers of a run get the same list, one after the other.
    private void use(List<OutgoingMessage> run) {
        if (run != lastRun) {
            lastRun = run;
            runJson = null;
            runBytes = null;
        }
    }

    private void use(Envelope envelope, Attributes attributes) {
        if (!envelope.equals(lastEnvelope) || !attributes.equals(lastAttributes)) {
            lastAttributes = attributes;
            lastEnvelope = envelope;
            String topic = quote(envelope.topic());
            String sender = quote(envelope.sender().text());
            String size = envelope.size() == 0 ? "0" : plain(envelope.size()).toString();
            String at = envelope.isTimed() ? ",\"atMs\":" + millis(envelope.atMicros()) : "";
            beforeData = ("\",\"topic\":" + topic + ",\"sender\":" + sender + ",\"size\":" + size + at
                            + fieldsOf(attributes) + DATA)
                    .getBytes(UTF_8);
        }
    }

    /** Each with a comma before it. */
    static String fieldsOf(Attributes attributes) {
        return (attributes.subject().isEmpty() ? "" : ",\"subject\":" + quote(attributes.subject()))
                + (attributes.headers().isEmpty() ? "" : ",\"headers\":" + attributes.headers())
                + (attributes.retain() == 0 ? "" : ",\"retain\":" + attributes.retain())
                + switch (attributes.kind()) {
                    case PUBLISHED, JOB -> "";
                    case CLEAR -> ",\"cleared\":true";
                    case RETAINED -> ",\"retained\":true";
                };
    }

    private void usePrefixesOf(NumberedBatch batch) {
        if (!batch.cursorPrefix().equals(lastCursorPrefix)) {
            lastCursorPrefix = batch.cursorPrefix();
            beforeIdIndex = (ID + batch.idPrefix()).getBytes(ISO_8859_1);
            beforeCursorIndex = (CURSOR + lastCursorPrefix).getBytes(ISO_8859_1);
        }
    }
}
