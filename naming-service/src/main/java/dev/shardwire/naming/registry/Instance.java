package dev.shardwire.naming.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.json.Json;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An entry as the registry holds it.
 *
 * @param session its owner; null if it was registered over REST
 * @param version when it was last written
 * @param firstClaimed when its owner claimed it, if that was in a history that has since been lost
 * @param drained whether an operator has overridden its status
 */
public record Instance(
        Details details,
        @Nullable String session,
        Cursor version,
        @Nullable Cursor firstClaimed,
        boolean drained) {
    private static final byte[] EPOCH = ",\"epoch\":\"".getBytes(UTF_8);
    private static final byte[] REVISION = "\",\"revision\":".getBytes(UTF_8);

    /** Goes before the owner's status, which thereby becomes {@code ownStatus}. */
    private static final byte[] OVERRIDE =
            "draining\",\"statusOverride\":\"draining\",\"ownStatus\":\"".getBytes(UTF_8);

    public InstanceId id() {
        return details.id();
    }

    public Cursor claimed() {
        return firstClaimed == null ? version : firstClaimed;
    }

    public boolean belongsTo(String owner) {
        return owner.equals(session);
    }

    public boolean hasLease() {
        return details.ttlSeconds() > 0;
    }

    public Overridden overridden() {
        return new Overridden(drained ? Status.DRAINING : null, version.epoch(), version.revision());
    }

    public int jsonLength() {
        return details.json().length
                + (drained ? OVERRIDE.length : 0)
                + EPOCH.length
                + version.epoch().length()
                + REVISION.length
                + Long.toString(version.revision()).length();
    }

    /** Writes exactly {@link #jsonLength} bytes: the {@link Entry} that clients see. */
    public ByteBuffer writeJson(ByteBuffer out) {
        byte[] own = details.json();
        int written = 0;
        if (drained) {
            written = details.statusAt();
            out.put(own, 0, written).put(OVERRIDE);
        }
        return out.put(own, written, own.length - 1 - written)
                .put(EPOCH)
                .put(version.epoch().getBytes(UTF_8))
                .put(REVISION)
                .put(Long.toString(version.revision()).getBytes(UTF_8))
                .put((byte) '}');
    }

    public byte[] json() {
        return writeJson(ByteBuffer.allocate(jsonLength())).array();
    }

    public Entry toEntry() {
        return Json.MAPPER.readValue(json(), Entry.class);
    }
}
