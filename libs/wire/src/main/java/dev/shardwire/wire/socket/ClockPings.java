package dev.shardwire.wire.socket;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.json.Json;
import io.netty.channel.EventLoop;
import java.util.Map;

/** Keeps a {@link ServiceClock} close to the service's, for as long as its socket lasts. On the socket's event loop. */
record ClockPings(EventLoop loop, ReconnectingSocket socket, ServiceClock clock) {
    private static final byte[] PING = Json.frame("ping", Map.of("clock", true));
    private static final long EVERY_MILLIS = 2_000;

    /** An answer that took longer may have left a loose bound, which would let short calls expire early. */
    private static final long SLOW_MILLIS = 100;

    void ping() {
        ping(0);
    }

    /** A link that is always slow gives no closer bound for being asked more often, so the wait doubles. */
    static long delayMillis(int slowInARow) {
        return slowInARow == 0
                ? EVERY_MILLIS
                : (long) Math.min(EVERY_MILLIS, SLOW_MILLIS * Math.pow(2, slowInARow - 1));
    }

    private void ping(int slowBefore) {
        if (clock.isStopped()) {
            return;
        }
        ServiceClock.Moment asked = clock.now();
        socket.request(PING).whenComplete((pong, failure) -> {
            if (failure == null && pong.has("nowMs")) {
                clock.onAnswer(asked, pong.integer("nowMs", 0));
            }
            int slowInARow = clock.now().millisSince(asked) > SLOW_MILLIS ? slowBefore + 1 : 0;
            loop.schedule(() -> ping(slowInARow), delayMillis(slowInARow), MILLISECONDS);
        });
    }
}
