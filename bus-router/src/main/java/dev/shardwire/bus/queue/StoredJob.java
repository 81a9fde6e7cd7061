package dev.shardwire.bus.queue;

import org.jspecify.annotations.Nullable;

/**
 * What a queue's lists say of a job, as {@code jobs.lua} lays it out.
 *
 * @param position where in the log it became a job
 * @param senderBusId null for a {@code bus.dropped}, whose own loss is not announced
 * @param id of its message. If a session has taken the job over from a share, {@link #FROM} and the share's id follow
 */
public record StoredJob(String position, @Nullable String senderBusId, String id) {
    /** Stands for a field that has no value. */
    public static final String NONE = "-";

    public static final char FROM = '@';

    public static StoredJob parse(String text) {
        String[] fields = text.split(" ", 6);
        return new StoredJob(
                fields[0], fields[3].equals(NONE) ? null : fields[3], fields[4].equals(NONE) ? fields[0] : fields[4]);
    }

    public String messageId() {
        return id.indexOf(FROM) < 0 ? id : id.substring(0, id.indexOf(FROM));
    }

    /** What the ids of its log entry begin with. */
    public String entryPrefix() {
        return position.substring(0, position.lastIndexOf('.') + 1);
    }
}
