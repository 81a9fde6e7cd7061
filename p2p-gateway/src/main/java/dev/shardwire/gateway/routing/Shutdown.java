package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.replica.Draining;
import java.time.Duration;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** On SIGTERM, gives every accepted message its outcome while the sockets can still carry it. */
@Component
final class Shutdown {
    private static final Duration ANNOUNCING = Duration.ofMillis(200);

    /** For the other gateways to hear the announcement, and stop passing hosted peers' sends here. */
    private static final Duration SPREADING = Duration.ofMillis(100);

    private static final Duration FINISHING = Duration.ofMillis(1_300);
    private static final Duration POLL = Duration.ofMillis(10);

    Shutdown(Draining draining, NamingEntries entries, Sending sending, Dispatcher dispatcher, StateLoop loop) {
        draining.beforeSocketsClose(() -> loop.call(() -> entries.announce(Status.DRAINING))
                .take(ANNOUNCING)
                .onErrorComplete()
                .then(Mono.delay(SPREADING, loop.scheduler()))
                .doOnNext(spread -> sending.refuseNewMessages())
                .thenMany(Flux.interval(POLL, loop.scheduler())
                        .takeUntil(tick -> sending.isIdle())
                        .take(FINISHING))
                .then(Mono.fromRunnable(dispatcher::stop).subscribeOn(loop.scheduler())));
    }
}
