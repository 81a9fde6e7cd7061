package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.shardwire.bus.commit.MessageId;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.wire.json.Json;

/** Writes the {@code {"id":…}} that answers a publish. Those of one log entry differ only in their last digits. */
final class Receipts {
    private static final byte[] QUOTE = {'"'};

    private String prefix = "";
    private byte[] beforeIndex = {};

    byte[] of(MessageId id) {
        if (!id.prefix().equals(prefix)) {
            prefix = id.prefix();
            beforeIndex = ("{\"id\":\"" + prefix).getBytes(US_ASCII);
        }
        return Json.closed(beforeIndex, Positions.digitsOf(id.index()), QUOTE);
    }
}
