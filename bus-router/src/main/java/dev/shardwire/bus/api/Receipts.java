package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.shardwire.bus.commit.MessageId;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.wire.json.Json;

/** Writes the {@code {"id":…}} that answers a publish. Those of one log entry differ only in their last digits. */
final class Receipts {
    private static final byte[] QUOTE = {'"'};

    private final boolean namesPartition;
    private String prefix = "";
    private byte[] beforeIndex = {};

    Receipts(boolean namesPartition) {
        this.namesPartition = namesPartition;
    }

    byte[] of(MessageId id, int partition) {
        if (!id.prefix().equals(prefix)) {
            prefix = id.prefix();
            String opening = namesPartition ? "{\"partition\":" + partition + "," : "{";
            beforeIndex = (opening + "\"id\":\"" + prefix).getBytes(US_ASCII);
        }
        return Json.closed(beforeIndex, Positions.digitsOf(id.index()), QUOTE);
    }
}
