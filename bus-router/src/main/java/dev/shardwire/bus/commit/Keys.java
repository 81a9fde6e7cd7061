package dev.shardwire.bus.commit;

import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import org.jspecify.annotations.Nullable;

/** The keys of one plan. */
final class Keys {
    private final Conflicts conflicts;
    private final Write write;

    /** @param name holds the bus and the subject too, as a key counts only for those */
    record Key(String name, String owner) {
        static Key of(String typed, Bus bus, Submission submission) {
            return new Key(bus.id() + '\n' + typed + '\n' + submission.author().subject(), submission.ownerOr(bus));
        }
    }

    Keys(Conflicts conflicts, Write write) {
        this.conflicts = conflicts;
        this.write = write;
    }

    /** The message that has this key, as far as is known. Redis is asked, even if the publish is refused. */
    @Nullable
    MessageId lookUp(Key key) {
        MessageId known = conflicts.idOf(key.name);
        if (known != null) {
            return known;
        }
        int index = write.keys().computeIfAbsent(key.name, unseen -> Write.UNUSED);
        return index == Write.UNUSED ? null : new MessageId(MessageId.THIS_ENTRY, index);
    }

    void requireRoomFor(Key key) {
        if (conflicts.isOutOfKeys(key.owner)) {
            throw Refusal.tooMany(
                    "This sender has used up its share of keys for these minutes (shardwire.bus.max-keys). "
                            + "At high rates, number the publishes with 'producer' and 'seq' instead.");
        }
    }

    void use(Key key, int messageIndex) {
        write.keys().put(key.name, messageIndex);
        write.newKeys().merge(key.owner, 1, Integer::sum);
    }
}
