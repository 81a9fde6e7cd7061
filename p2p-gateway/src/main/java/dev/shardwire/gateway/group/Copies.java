package dev.shardwire.gateway.group;

import dev.shardwire.bus.client.Message;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/** Recognises a message that one socket gets through several of its groups. */
final class Copies {
    static final int REMEMBERED_IDS = 256;

    private static final int REMEMBERED_EPOCHS = 256;
    private static final BinaryOperator<String> LATER = BinaryOperator.maxBy(Message.PUBLISH_ORDER);

    enum Verdict {
        FIRST,
        COPY,
        /** Too old to tell, as when one group catches up far behind another. */
        UNKNOWN
    }

    private final Set<String> recentIds = new LinkedHashSet<>();

    /** By epoch, from the one that had a message longest ago. Each partition has its own, and their ids have no order. */
    private final Map<String, String> latestForgotten = new LinkedHashMap<>(2, 0.75f, /* accessOrder= */ true);

    Verdict see(String id) {
        if (recentIds.contains(id)) {
            return Verdict.COPY;
        }
        String forgotten = latestForgotten.get(epochOf(id));
        if (forgotten != null && Message.PUBLISH_ORDER.compare(id, forgotten) <= 0) {
            return Verdict.UNKNOWN;
        }
        recentIds.add(id);
        if (recentIds.size() > REMEMBERED_IDS) {
            String oldest = removeFirst(recentIds);
            latestForgotten.merge(epochOf(oldest), oldest, LATER);
            if (latestForgotten.size() > REMEMBERED_EPOCHS) {
                removeFirst(latestForgotten.keySet());
            }
        }
        return Verdict.FIRST;
    }

    private static String epochOf(String id) {
        return id.substring(0, id.indexOf('.'));
    }

    private static String removeFirst(Set<String> set) {
        String first = set.iterator().next();
        set.remove(first);
        return first;
    }
}
