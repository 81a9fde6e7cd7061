package dev.shardwire.bus.client;

import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.RestCalls;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Lists and deletes the queues that {@link BusClient#work} has made. */
public final class WorkQueues {
    private static final Endpoint QUEUES = new Endpoint("/v1/queues");
    private static final int MOST_LISTED = 10_000;

    private final RestCalls rest;

    /**
     * @param depth how many jobs it has, with those that are held
     * @param held how many jobs are with a worker
     */
    public record Status(String bus, String queue, String pattern, long depth, long held, int members, long bytes) {}

    private record Listed(List<Status> queues) {}

    WorkQueues(RestCalls rest) {
        this.rest = rest;
    }

    /** Those that the token may see, up to 10,000. */
    public CompletableFuture<List<Status>> list() {
        return list(QUEUES);
    }

    public CompletableFuture<List<Status>> list(String bus) {
        return list(QUEUES.with("bus", bus));
    }

    /** Its jobs go with it, and its workers end. */
    public CompletableFuture<Void> delete(String bus, String queue) {
        return rest.call(QUEUES.with("bus", bus).with("queue", queue).delete());
    }

    private CompletableFuture<List<Status>> list(Endpoint which) {
        return rest.call(which.with("limit", MOST_LISTED).get(), body -> body.read(Listed.class).queues);
    }
}
