package dev.shardwire.bus.delivery;

import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.json.Json;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A log entry on its way to subscribers. Each message is encoded once, when the first of them needs it. */
public final class NumberedBatch {
    private static final int MESSAGE_OVERHEAD_BYTES = 256;
    /** Up to this, an arrival's copy of its data costs about as much as its other fields. */
    private static final int MAX_COPIED_FOR_ARRIVAL_BYTES = 128;

    private static final String ID = "\"id\":\"";
    private static final String CURSOR = "\",\"cursor\":\"";

    private final Epoch epoch;
    private final long number;
    private final Batch batch;
    private final String idPrefix;
    private final byte[] beforeIdIndex;
    private final byte[] beforeCursorIndex;
    private final @Nullable Tail[] tails;
    private final long weight;
    private @Nullable Envelope lastEnvelope;
    private byte[] beforeData = {};

    /**
     * @param epoch the present one, to which all cursors belong
     * @param writtenIn the epoch of the entry, which its messages' ids keep
     */
    public NumberedBatch(Epoch epoch, Epoch writtenIn, long number, Batch batch, int storedBytes) {
        this.epoch = epoch;
        this.number = number;
        this.batch = batch;
        idPrefix = Cursor.idPrefix(writtenIn, number);
        beforeIdIndex = ascii(ID + idPrefix);
        beforeCursorIndex = ascii(CURSOR + Cursor.idPrefix(epoch, number));
        tails = new Tail[size() + 1];
        long repeatedBytes = 0;
        for (LoggedMessage message : batch.messages()) {
            repeatedBytes += message.envelope().sender().text().length();
            repeatedBytes +=
                    message.publishedAs() == null ? 0 : Math.min(message.data().length, MAX_COPIED_FOR_ARRIVAL_BYTES);
        }
        weight = 2L * storedBytes + repeatedBytes + (size() + 2L) * MESSAGE_OVERHEAD_BYTES;
    }

    /** A size or bandwidth as people write it: 500 rather than 500.0. */
    public static BigDecimal plain(double number) {
        BigDecimal shortest = BigDecimal.valueOf(number).stripTrailingZeros();
        return shortest.scale() < 0 && number < 1e18 ? shortest.setScale(0) : shortest;
    }

    public long number() {
        return number;
    }

    public Batch batch() {
        return batch;
    }

    public int size() {
        return batch.messages().size();
    }

    Envelope envelope(int index) {
        return batch.message(index).envelope();
    }

    /** About what it takes in memory once all its messages are encoded. */
    long weight() {
        return weight;
    }

    public String id(int index) {
        String publishedAs = batch.message(index).publishedAs();
        return publishedAs != null ? publishedAs : idPrefix + index;
    }

    Tail tail(int index) {
        Tail tail = tails[index];
        if (tail == null) {
            tail = encode(index);
            tails[index] = tail;
        }
        return tail;
    }

    private Tail encode(int index) {
        LoggedMessage message = batch.message(index);
        Envelope envelope = message.envelope();
        if (!envelope.equals(lastEnvelope)) {
            lastEnvelope = envelope;
            beforeData = ("\",\"topic\":" + quote(envelope.topic()) + ",\"sender\":"
                            + quote(envelope.sender().text()) + ",\"size\":"
                            + (envelope.size() == 0 ? "0" : plain(envelope.size())) + ",\"data\":")
                    .getBytes(UTF_8);
        }
        byte[] data = message.data();
        boolean isArrival = message.publishedAs() != null;
        // One piece is written fastest, but all the arrivals of a simulated message share its data.
        boolean isCopied = isArrival ? data.length <= MAX_COPIED_FOR_ARRIVAL_BYTES : !Tail.isLarge(data);
        if (isCopied && !isArrival && index < size()) {
            byte[] digits = Positions.digitsOf(index);
            return Tail.whole(Json.closed(beforeIdIndex, digits, beforeCursorIndex, digits, beforeData, data));
        }
        // The last message's cursor covers the whole entry, so that trimming the entry leaves no doubt about it.
        Cursor cursor = new Cursor(epoch, index == size() ? Positions.endOf(number) : Positions.of(number, index));
        byte[] start = ascii(ID + id(index) + CURSOR + cursor);
        return isCopied
                ? Tail.whole(Json.closed(start, beforeData, data))
                : Tail.inParts(joined(start, beforeData), data);
    }

    private static byte[] joined(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    private static byte[] ascii(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
