package dev.shardwire.naming.liveness;

/**
 * How a socket closed.
 *
 * @param clean whether the client ended its session
 * @param lingerMs how long the session has to come back otherwise
 */
public record Disconnect(boolean clean, long lingerMs) {
    public static final Disconnect CLEAN = new Disconnect(true, 0);

    public static Disconnect lost(long lingerMs) {
        return new Disconnect(false, lingerMs);
    }
}
