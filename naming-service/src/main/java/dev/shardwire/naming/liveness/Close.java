package dev.shardwire.naming.liveness;

/**
 * How a socket closed.
 *
 * @param clean whether the client ended its session
 * @param lingerMs how long the session has to come back otherwise
 */
public record Close(boolean clean, long lingerMs) {
    public static final Close CLEAN = new Close(true, 0);

    public static Close lost(long lingerMs) {
        return new Close(false, lingerMs);
    }
}
