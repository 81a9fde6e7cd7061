package dev.shardwire.server.redis;

import io.lettuce.core.cluster.SlotHash;
import java.util.List;

/**
 * The hash tag of a partition. Numbered tags would fall unevenly on a cluster's slots, so each is chosen to lie in the
 * middle of the widest gap that those before it leave. Any number of partitions is then spread about evenly.
 *
 * <p>Stored data is found by these tags, so the rule must never change.
 */
record HashTag(String text) {
    private static final int SLOT_BITS = 14;
    private static final int CLOSE_ENOUGH_SLOTS = 16;

    static HashTag of(String service, int partition) {
        HashTag tag = new HashTag(service);
        int wanted = tag.slot() + (Integer.reverse(partition) >>> (Integer.SIZE - SLOT_BITS));
        for (int attempt = 0;
                Math.floorMod(tag.slot() - wanted, SlotHash.SLOT_COUNT) >= CLOSE_ENOUGH_SLOTS;
                attempt++) {
            tag = new HashTag(service + "-" + partition + "-" + attempt);
        }
        return tag;
    }

    int slot() {
        return SlotHash.getSlot(text);
    }

    /** The key that a script gets from {@code key(name)}. Every format keeps the {@code v1}, so none has to copy keys. */
    String key(String name) {
        return "shardwire:{" + text + "}:v1:" + name;
    }

    /**
     * The {@code KEYS} of every script. While a slot moves, a cluster refuses a script unless all the keys that it declares
     * are on the node. A script also uses others, and would be cut off halfway. So on a cluster it declares one that never exists.
     */
    List<String> declaredKeys(boolean isOnCluster) {
        return isOnCluster
                ? List.of(key("meta"), formatKey(), key("never-written"))
                : List.of(key("meta"), formatKey());
    }

    /** Holds the format version. */
    String formatKey() {
        return "shardwire:{" + text + "}:format";
    }
}
