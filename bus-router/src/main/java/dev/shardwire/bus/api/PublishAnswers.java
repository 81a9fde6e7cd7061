package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.shardwire.bus.commit.MessageId;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.json.Json;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers one socket's publishes, in the order of their outcomes. Neighbours in a binary run share an {@code ok}. */
final class PublishAnswers {
    private static final byte[] QUOTE = {'"'};
    private static final byte[] NO_FIELDS = {'{', '}'};

    private final boolean namesPartition;

    // The ok that may yet grow.
    private @Nullable Request open;
    private int first;
    private int count;
    private @Nullable MessageId firstId;
    private int partition;

    // The ids of one log entry differ only in their last digits.
    private String prefix = "";
    private byte[] beforeIndex = {};

    PublishAnswers(boolean namesPartition) {
        this.namesPartition = namesPartition;
    }

    /** For a transient message, which has no id. */
    void sent(Request request, int index) {
        published(request, index, 1, null, 0);
    }

    /** For neighbours whose ids count up from this one. */
    void published(Request request, int index, int size, @Nullable MessageId id, int inPartition) {
        if (!request.equals(open) || index != first + count || !isNext(id)) {
            flush();
            open = request;
            first = index;
            firstId = id;
            partition = inPartition;
        }
        count += size;
        if (count == request.unanswered() || request.isJoined()) {
            flush();
        }
    }

    void refused(Request request, int index, Throwable failure, Map<String, Integer> fields) {
        flush();
        request.fail(index, failure, fields);
    }

    private boolean isNext(@Nullable MessageId id) {
        if (id == null || firstId == null) {
            return id == null && firstId == null;
        }
        return id.index() == firstId.index() + count && id.prefix().equals(firstId.prefix());
    }

    private void flush() {
        Request request = open;
        if (request != null) {
            int size = count;
            open = null;
            count = 0;
            request.ok(first, size, this::fieldsAt);
        }
    }

    private byte[] fieldsAt(int index) {
        if (firstId == null) {
            return NO_FIELDS;
        }
        if (!firstId.prefix().equals(prefix)) {
            prefix = firstId.prefix();
            String opening = namesPartition ? "{\"partition\":" + partition + "," : "{";
            beforeIndex = (opening + "\"id\":\"" + prefix).getBytes(US_ASCII);
        }
        return Json.closed(beforeIndex, Positions.digitsOf(firstId.index() + index - first), QUOTE);
    }
}
