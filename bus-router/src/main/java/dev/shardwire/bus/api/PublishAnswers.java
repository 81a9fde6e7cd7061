package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.shardwire.bus.commit.MessageId;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Answers one socket's publishes, in the order of their outcomes. Neighbours in a run share an {@code ok}, which names
 * the {@code first} of them, their {@code count} and the first one's id.
 */
final class PublishAnswers {
    private static final byte[] QUOTE = {'"'};
    private static final byte[] NO_FIELDS = {'{', '}'};

    private final boolean namesPartition;

    // The ok that may yet grow.
    private @Nullable Asked open;
    private int first;
    private int count;
    private @Nullable MessageId firstId;
    private int partition;

    // The ids of one log entry differ only in their last digits.
    private String prefix = "";
    private byte[] beforeIndex = {};

    /** The publishes that came as one request: one, or a run. */
    final class Asked {
        private final Request request;
        private int unanswered;

        private Asked(Request request) {
            this.request = request;
            unanswered = Math.max(1, request.run().size());
        }

        /** For a transient message, which has no id. */
        void sent(int index) {
            published(index, null, 0);
        }

        void published(int index, @Nullable MessageId id, int inPartition) {
            if (!equals(open) || index != first + count || !isNext(id)) {
                flush();
                open = this;
                first = index;
                firstId = id;
                partition = inPartition;
            }
            count++;
            if (--unanswered == 0) {
                flush();
            }
        }

        void refused(int index, Throwable failure, Map<String, Integer> fields) {
            flush();
            unanswered--;
            Map<String, Integer> all = new LinkedHashMap<>(fields);
            if (isRun()) {
                all.put("first", index);
                all.put("count", 1);
            }
            nextAnswer().fail(failure, all);
        }

        private boolean isRun() {
            return !request.run().isEmpty();
        }

        private Request nextAnswer() {
            return unanswered == 0 ? request : request.part();
        }
    }

    PublishAnswers(boolean namesPartition) {
        this.namesPartition = namesPartition;
    }

    Asked to(Request request) {
        return new Asked(request);
    }

    private boolean isNext(@Nullable MessageId id) {
        if (id == null || firstId == null) {
            return id == null && firstId == null;
        }
        return id.index() == firstId.index() + count && id.prefix().equals(firstId.prefix());
    }

    private void flush() {
        Asked asked = open;
        if (asked == null) {
            return;
        }
        byte[] fields = firstId == null || !asked.request.hasRef() ? NO_FIELDS : fieldsOf(firstId);
        if (asked.isRun()) {
            fields = Json.merge(("{\"first\":" + first + ",\"count\":" + count + "}").getBytes(US_ASCII), fields);
        }
        open = null;
        count = 0;
        asked.nextAnswer().ok(fields);
    }

    private byte[] fieldsOf(MessageId id) {
        if (!id.prefix().equals(prefix)) {
            prefix = id.prefix();
            String opening = namesPartition ? "{\"partition\":" + partition + "," : "{";
            beforeIndex = (opening + "\"id\":\"" + prefix).getBytes(US_ASCII);
        }
        return Json.closed(beforeIndex, Positions.digitsOf(id.index()), QUOTE);
    }
}
