package dev.shardwire.gateway.group;

import dev.shardwire.bus.client.Message;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recognises a message that one socket gets through several of its groups. */
final class Copies {
    static final int REMEMBERED_IDS = 256;

    enum Verdict {
        FIRST,
        COPY,
        /** Too old to tell, as when one group catches up far behind another. */
        UNKNOWN
    }

    private final Set<String> recentIds = new LinkedHashSet<>();
    private @Nullable String latestForgotten;

    Verdict see(String id) {
        if (recentIds.contains(id)) {
            return Verdict.COPY;
        }
        if (latestForgotten != null && Message.PUBLISH_ORDER.compare(id, latestForgotten) <= 0) {
            return Verdict.UNKNOWN;
        }
        recentIds.add(id);
        if (recentIds.size() > REMEMBERED_IDS) {
            String oldest = recentIds.iterator().next();
            recentIds.remove(oldest);
            if (latestForgotten == null || Message.PUBLISH_ORDER.compare(oldest, latestForgotten) > 0) {
                latestForgotten = oldest;
            }
        }
        return Verdict.FIRST;
    }
}
