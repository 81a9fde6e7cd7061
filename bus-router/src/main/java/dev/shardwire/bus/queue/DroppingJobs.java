package dev.shardwire.bus.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first of a queue's jobs that are to be dropped. Redis keeps them until a log entry announces them.
 *
 * @param lastPath of its bus, if the queue has closed
 * @param listed each a reason, a space and a {@link StoredJob}
 */
public record DroppingJobs(WorkQueue queue, @Nullable String lastPath, List<String> listed) {}
