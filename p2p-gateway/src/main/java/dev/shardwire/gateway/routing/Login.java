package dev.shardwire.gateway.routing;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a handshake says of itself. Normally the newest connection takes the id; this lets a client keep its own late
 * dials and its reconnections from doing so.
 *
 * @param session the same for all of one client's connections; empty if it names none
 * @param attempt rises with each of them
 * @param resume whether this session has been ready before
 */
public record Login(String session, long attempt, boolean resume) {
    private static final String SESSION = "session";
    private static final String ATTEMPT = "attempt";

    public static Login of(@Nullable String session, long attempt, boolean resume, Limits limits) {
        if (session == null && (attempt != 0 || resume)) {
            throw Refusal.missing(SESSION);
        }
        if (attempt < 0) {
            throw Refusal.badRequest("'attempt' must not be negative.");
        }
        return new Login(session == null ? "" : limits.name(SESSION, session), attempt, resume);
    }

    static Login fromMetadata(Map<String, String> metadata) {
        return new Login(
                metadata.getOrDefault(SESSION, ""), Long.parseLong(metadata.getOrDefault(ATTEMPT, "0")), false);
    }

    Map<String, String> toMetadata() {
        return session.isEmpty() ? Map.of() : Map.of(SESSION, session, ATTEMPT, Long.toString(attempt));
    }

    public boolean yieldsTo(Login holder) {
        return session.equals(holder.session) ? attempt < holder.attempt : resume;
    }
}
