package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Tombstone;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One step in the log. Only {@link Put} and {@link Bury} move the revision. */
public sealed interface Op {
    /** Joins a service and an id. No name holds a control character. */
    char SEPARATOR = '\u001f';

    /** What it writes. A batch is refused if another has written a name that it read. */
    String name();

    static String nameOf(InstanceId id) {
        return id.service() + SEPARATOR + id.id();
    }

    /** A step that concerns one instance. */
    sealed interface OnInstance extends Op {
        InstanceId id();

        @Override
        default String name() {
            return nameOf(id());
        }
    }

    /** @param isEdit whether somebody other than the owner wrote it, so that it renews no lease */
    record Put(
            Details details,
            @Nullable String session,
            @Nullable Cursor firstClaimed,
            boolean drained,
            boolean isEdit) implements OnInstance {
        @Override
        public InstanceId id() {
            return details.id();
        }

        public Instance at(Cursor version) {
            return new Instance(details, session, version, firstClaimed, drained);
        }
    }

    /** Replaces an entry with its tombstone. */
    record Bury(InstanceId id, Tombstone.Reason reason, Instant at) implements OnInstance {}

    record Renew(InstanceId id) implements OnInstance {}

    /** Stores when a long lease was last granted, so that it still ends although every replica is replaced meanwhile. */
    record Date(InstanceId id, Instant at) implements OnInstance {
        /** A lease up to this long is not dated: a replica that loads it grants it afresh. */
        public static final int SHORT_LEASE_SECONDS = 3_600;
    }

    /**
     * Trims a tombstone.
     *
     * @param horizon its revision if it is of this epoch, or else 0
     */
    record Forget(InstanceId id, long horizon) implements OnInstance {}

    /** @param name the session */
    record Attach(String name, Holder holder) implements Op {}

    /** @param name the session, which owns nothing any more */
    record Detach(String name) implements Op {}

    /**
     * @param name a replica that is alive
     * @param url where others reach it
     */
    record Beat(String name, String url) implements Op {}

    /** @param name a replica that is stopping */
    record Leave(String name) implements Op {}

    /** Stores nothing, but conflicts with batches that relied on a fact about many entries. */
    record Mark(String name) implements Op {}
}
