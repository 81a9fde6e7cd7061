package dev.shardwire.bus.commit;

import dev.shardwire.wire.Refusal;

/**
 * Ties a write to an MQTT session, so that it happens at most once, and never for a connection that has lost the
 * session. {@code commit-sessions.lua} carries it out.
 *
 * @param token of the connection that must still hold the session, or that left the will
 */
public record SessionStep(String session, String token, String action) {
    /** The code with which such a write is refused. */
    public static final String LOST = "session-lost";

    /** Changes nothing. */
    public static SessionStep check(String session, String token) {
        return new SessionStep(session, token, "check");
    }

    /** Notes the packet id of a QoS 2 publish. */
    public static SessionStep received(String session, String token, int packetId) {
        return new SessionStep(session, token, Integer.toString(packetId));
    }

    /** Removes the will that is being published. */
    public static SessionStep will(String session, String token) {
        return new SessionStep(session, token, "will");
    }

    boolean isWill() {
        return action.equals("will");
    }

    static Refusal lost() {
        return new Refusal(409, LOST, "The session has ended, or another connection has taken it over.");
    }
}
