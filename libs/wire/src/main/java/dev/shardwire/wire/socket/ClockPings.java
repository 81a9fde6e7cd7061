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
        if (clock.isStopped()) {
            return;
        }
        ServiceClock.Moment asked = clock.now();
        socket.request(PING).whenComplete((pong, failure) -> {
            if (failure == null && pong.has("nowMs")) {
                clock.onAnswer(asked, pong.integer("nowMs", 0));
            }
            boolean wasSlow = clock.now().millisSince(asked) > SLOW_MILLIS;
            loop.schedule(this::ping, wasSlow ? SLOW_MILLIS : EVERY_MILLIS, MILLISECONDS);
        });
    }
}
