package dev.shardwire.bus.commit;

import java.util.AbstractList;
import java.util.List;
import java.util.Objects;

/** An id in two parts, because a message is planned before its entry has a number. */
public record MessageId(String prefix, int index) {
    /** Stands for the prefix of the entry being planned; commit.lua fills it in. */
    static final String THIS_ENTRY = "@";

    static MessageId parse(String id) {
        int cut = id.lastIndexOf('.') + 1;
        return new MessageId(id.substring(0, cut), Integer.parseInt(id.substring(cut)));
    }

    public MessageId in(String entryPrefix) {
        return prefix.equals(THIS_ENTRY) ? new MessageId(entryPrefix, index) : this;
    }

    MessageId plus(long messages) {
        return new MessageId(prefix, Math.toIntExact(index + messages));
    }

    /** It and the ids of the messages after it. */
    List<MessageId> andNext(int messages) {
        return new AbstractList<>() {
            @Override
            public MessageId get(int offset) {
                return plus(Objects.checkIndex(offset, size()));
            }

            @Override
            public int size() {
                return 1 + messages;
            }
        };
    }

    @Override
    public String toString() {
        return prefix + index;
    }
}
