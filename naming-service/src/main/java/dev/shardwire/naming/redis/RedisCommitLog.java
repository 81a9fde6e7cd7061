package dev.shardwire.naming.redis;

import dev.shardwire.naming.commit.CommitLog;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Store;
import dev.shardwire.wire.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits each batch with one script. */
public final class RedisCommitLog implements CommitLog {
    private static final Logger logger = LoggerFactory.getLogger(RedisCommitLog.class);

    private final Log log;
    private byte[] lastPayload = {};
    private List<Op> lastSteps = List.of();

    public RedisCommitLog(Log log) {
        this.log = log;
    }

    @Override
    public void commit(Draft draft, Consumer<Verdict> onVerdict) {
        lastSteps = draft.ops();
        lastPayload = Format.encode(lastSteps);
        List<Object> arguments =
                List.of(draft.epoch(), draft.position(), String.join("\n", draft.reads()), lastPayload);
        log.write(draft.needsRoom() ? Scripts.COMMIT : Scripts.COMMIT_EVEN_IF_FULL, arguments)
                .handle((result, failure) -> failure == null ? verdictOf(result) : failed(failure))
                .thenAccept(onVerdict)
                .exceptionally(bug -> {
                    logger.error("Could not finish a batch", bug);
                    return null;
                });
    }

    /** The steps of a log entry. Those of this replica's own batch need no decoding, and share their bytes with the claims. */
    List<Op> stepsOf(byte[] payload) {
        return Arrays.equals(payload, lastPayload) ? lastSteps : Format.decode(payload);
    }

    private static Verdict verdictOf(Result result) {
        long position = result.position().sequence();
        return switch (result.reply().get(0).text()) {
            case "committed" -> new Committed(position, result.reply().get(1).number());
            case "conflict" -> new Conflict(position);
            default -> new EpochOver();
        };
    }

    private static Verdict failed(Throwable failure) {
        if (failure instanceof Refusal refusal) {
            return Store.isFull(refusal) ? new Full(refusal) : new Failed(refusal);
        }
        return new Failed(Refusal.unavailable("Redis could not take the write. Try again shortly."));
    }
}
