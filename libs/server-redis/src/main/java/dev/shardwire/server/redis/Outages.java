package dev.shardwire.server.redis;

import dev.shardwire.wire.Refusal;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Tells what a failure of Redis means. */
final class Outages {
    private static final Set<String> SLOT_MOVES = Set.of("TRYAGAIN", "ASK", "MOVED");
    private static final Set<String> CANNOT_SERVE =
            Set.of("READONLY", "LOADING", "MASTERDOWN", "CLUSTERDOWN", "BUSY", "MISCONF", "NOREPLICAS", "UNFIT");
    private static final Set<String> NEED_AN_OPERATOR =
            Set.of("UNFIT", "SPLIT", "NOAUTH", "WRONGPASS", "NOPERM", "ERR");

    private Outages() {}

    /** The first word of Redis's error reply, such as {@code OOM}; empty if Redis did not reply. Spring Data
     * has one exception for all of them, so only its cause tells. */
    static String errorCode(Throwable failure) {
        return NestedExceptionUtils.getMostSpecificCause(failure) instanceof RedisCommandExecutionException
                ? reason(failure).split(" ", 2)[0]
                : "";
    }

    static String reason(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
    }

    /** Whether the reply says that this Redis would run no script of the partition at present. */
    static boolean isOutage(Throwable failure) {
        String code = errorCode(failure);
        return CANNOT_SERVE.contains(code) || SLOT_MOVES.contains(code);
    }

    static boolean needsAnOperator(Throwable failure) {
        return NEED_AN_OPERATOR.contains(errorCode(failure));
    }

    /** Why this Redis will never do as it is; null for a failure that may pass. */
    static @Nullable String unfitness(Throwable failure) {
        if (reason(failure).startsWith("ERR This instance has cluster support disabled")) {
            return "it is not a cluster. Set spring.data.redis.host and port in place of spring.data.redis.cluster.nodes";
        }
        return errorCode(failure).equals("UNFIT") ? reason(failure).substring("UNFIT ".length()) : null;
    }

    /** For the log. */
    static String explain(Throwable failure, int partition) {
        return SLOT_MOVES.contains(errorCode(failure))
                ? "partition " + partition + " is moving to another master (" + reason(failure) + ")"
                : Objects.requireNonNullElse(unfitness(failure), reason(failure));
    }

    static Refusal unavailable() {
        return Refusal.unavailable("Redis is not available. Try again shortly.");
    }
}
