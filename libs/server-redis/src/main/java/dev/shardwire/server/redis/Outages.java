package dev.shardwire.server.redis;

import dev.shardwire.wire.Refusal;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Turns Redis's failures into refusals, and logs each once when it begins and once when it ends. */
final class Outages {
    private static final Logger log = LoggerFactory.getLogger(Store.class);

    private final String address;
    private final Set<Script> failingScripts = new HashSet<>();
    private boolean away;
    private String loggedError = "";

    Outages(String address) {
        this.address = address;
    }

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

    /** Why this Redis will never do as it is; null for a failure that may pass. */
    static @Nullable String unfitness(Throwable failure) {
        return errorCode(failure).equals("UNFIT") ? reason(failure).substring("UNFIT ".length()) : null;
    }

    static Refusal unavailable() {
        return Refusal.unavailable("Redis is not available. Try again shortly.");
    }

    void began(Throwable cause) {
        // These errors do not pass by themselves, so they are logged even in the middle of an outage.
        String code = errorCode(cause);
        boolean needsAnOperator =
                Set.of("UNFIT", "NOAUTH", "WRONGPASS", "NOPERM", "ERR").contains(code);
        if (!away || (needsAnOperator && !code.equals(loggedError))) {
            String why = Objects.requireNonNullElse(unfitness(cause), reason(cause));
            log.warn("Redis at {} is not available; waiting for it: {}", address, why);
            loggedError = code;
        }
        away = true;
    }

    void ended() {
        if (away) {
            log.info("Redis at {} is available again", address);
        }
        away = false;
    }

    Refusal failed(Script script, Throwable failure) {
        if (failingScripts.add(script)) {
            log.error("Redis could not run {}: {}", script, reason(failure));
        }
        return Refusal.unavailable("Redis could not carry out the request. The service's log has the reason.");
    }

    void succeeded(Script script) {
        failingScripts.remove(script);
    }
}
