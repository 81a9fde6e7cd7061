package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.memory.Pool;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A batch with the number of its log entry, which gives its messages their ids and cursors. They count from 1. */
public final class NumberedBatch {
    private static final int MESSAGE_OVERHEAD_BYTES = 256;
    /** An encoder may copy this much of the data that arrivals share. It costs about as much as their other fields. */
    public static final int MAX_COPIED_FOR_ARRIVAL_BYTES = 128;

    private final Epoch epoch;
    private final long number;
    private final Batch batch;
    private final String idPrefix;
    private final String cursorPrefix;
    private final @Nullable OutgoingMessage[] outgoing;
    private final long weight;

    /**
     * @param epoch the present one, to which all cursors belong
     * @param writtenIn the epoch of the entry, which its messages' ids keep
     */
    public NumberedBatch(Epoch epoch, Epoch writtenIn, long number, Batch batch, int storedBytes) {
        this.epoch = epoch;
        this.number = number;
        this.batch = batch;
        idPrefix = Cursor.idPrefix(writtenIn, number);
        cursorPrefix = Cursor.idPrefix(epoch, number);
        outgoing = new OutgoingMessage[size() + 1];
        long repeatedBytes = 0;
        for (LoggedMessage message : batch.messages()) {
            repeatedBytes += message.envelope().sender().text().length()
                    + message.attributes().chars();
            repeatedBytes += message.isArrival() ? Math.min(message.data().length, MAX_COPIED_FOR_ARRIVAL_BYTES) : 0;
        }
        weight = 2L * storedBytes + repeatedBytes + (size() + 2L) * MESSAGE_OVERHEAD_BYTES;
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

    public LoggedMessage logged(int index) {
        return batch.message(index);
    }

    public String idPrefix() {
        return idPrefix;
    }

    public String cursorPrefix() {
        return cursorPrefix;
    }

    public String id(int index) {
        String publishedAs = logged(index).publishedAs();
        return publishedAs != null ? publishedAs : idPrefix + index;
    }

    /** The last message's cursor covers the whole entry, so that trimming the entry leaves no doubt about it. */
    public Cursor cursor(int index) {
        return new Cursor(epoch, index == size() ? Positions.endOf(number) : Positions.of(number, index));
    }

    public OutgoingMessage outgoing(int index) {
        OutgoingMessage message = outgoing[index];
        if (message == null) {
            message = new OutgoingMessage(this, index);
            outgoing[index] = message;
        }
        return message;
    }

    List<OutgoingMessage> outgoing(int from, int to) {
        return IntStream.range(from, to).mapToObj(this::outgoing).toList();
    }

    /**
     * The index after the run that begins with this message. A run's messages differ only in their data, and together they
     * take about as much as the largest message that counts as small.
     */
    int endOfRun(int first) {
        Envelope envelope = logged(first).envelope();
        Attributes attributes = logged(first).attributes();
        int bytes = 0;
        int end = first;
        for (; end <= size(); end++) {
            LoggedMessage message = logged(end);
            bytes += message.data().length + message.attributes().chars() + MESSAGE_OVERHEAD_BYTES;
            if (bytes > Pool.SMALL_BYTES
                    || message.isArrival()
                    || message.attributes().kind() != Attributes.Kind.PUBLISHED
                    || !message.envelope().equals(envelope)
                    || !message.attributes().equals(attributes)) {
                break;
            }
        }
        return Math.max(end, first + 1);
    }

    /** About what it takes in memory once all its messages are encoded. */
    long weight() {
        return weight;
    }
}
