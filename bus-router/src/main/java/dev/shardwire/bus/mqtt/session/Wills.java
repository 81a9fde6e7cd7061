package dev.shardwire.bus.mqtt.session;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.SessionStep;
import dev.shardwire.bus.mqtt.mapping.Message;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Publishes a partition's wills. Any router may try, and Redis lets one of them win. On the state loop. */
record Wills(SessionStore store, Replica replica, Drops drops) {
    static final String REFUSED = "will-refused";

    /**
     * Completes once the will is gone from Redis.
     *
     * @param due as {@code session-life.lua} gives it
     */
    CompletableFuture<?> publish(Reply due) {
        String session = due.get(0).text();
        String token = due.get(1).text();
        Message will = Json.MAPPER.readValue(due.get(2).bytes(), Message.class);
        return log(SessionName.parse(session), will, SessionStep.will(session, token))
                .thenApply(done -> true)
                .exceptionallyCompose(failure -> {
                    if (Futures.hasCode(failure, SessionStep.LOST)) {
                        return CompletableFuture.completedFuture(false);
                    } else if (Futures.causeOf(failure) instanceof Refusal why && !why.isUnavailable()) {
                        drops.record(REFUSED, SessionName.parse(session).clientId());
                        return store.ask("drop-will", session, token).thenApply(done -> false);
                    }
                    return CompletableFuture.failedFuture(failure);
                });
    }

    /** For a will that Redis has lost, and that only its own router still has. */
    void publishLost(SessionName name, Message will) {
        log(name, will, null).whenComplete((done, failure) -> {
            if (failure != null) {
                drops.record(REFUSED, name.clientId());
            }
        });
    }

    /** Its right to publish was checked when it connected. */
    private CompletableFuture<?> log(SessionName name, Message will, @Nullable SessionStep step) {
        return new Sender(replica, name, Grant.EVERYTHING, new PendingWrites(null)).logWill(will, step);
    }
}
