package dev.shardwire.bench.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.testkit.Service;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The sender, each subscriber, and the responder or the queue are on buses of their own, under one root. */
final class OurClients implements Clients {
    private static final String SENDER = "/world/sender";
    private static final String QUEUE = "/world/queue";

    private final Service router;
    private final List<BusClient> clients = new ArrayList<>();

    OurClients(Service router) {
        this.router = router;
        create(SENDER);
    }

    @Override
    public Publisher publisher() {
        BusClient client = connect();
        return payload -> client.publish(SENDER, TOPIC, new RawJson(payload));
    }

    @Override
    public Publisher transientPublisher() {
        BusClient client = connect();
        // A transient publish does not wait for the connection, as this one does.
        await(client.publish(SENDER, "connected", RawJson.NULL));
        return payload -> client.publish(
                Publication.of(SENDER, TOPIC, new RawJson(payload)).asTransient());
    }

    @Override
    public void subscribe(Consumer<byte[]> listener) {
        String bus = create("/world/subscriber-" + clients.size());
        await(connect()
                .subscribe(bus, TOPIC, message -> listener.accept(message.data().bytes()))
                .ready());
    }

    @Override
    public Function<byte[], CompletableFuture<byte[]>> caller() {
        BusClient client = connect();
        return payload -> client.request(SENDER, TOPIC, new RawJson(payload))
                .thenApply(reply -> reply.data().bytes());
    }

    @Override
    public void serve(UnaryOperator<byte[]> handler) {
        String bus = create("/world/responder");
        await(connect()
                .serve(
                        bus,
                        TOPIC,
                        request -> new RawJson(handler.apply(request.data().bytes())))
                .ready());
    }

    @Override
    public void work(int workers, Consumer<byte[]> handler) {
        create(QUEUE);
        for (int i = 0; i < workers; i++) {
            await(connect()
                    .work(QUEUE, TOPIC, "jobs", job -> handler.accept(job.data().bytes()))
                    .ready());
        }
    }

    @Override
    public Publisher jobPublisher() {
        return publisher();
    }

    @Override
    public long unacknowledgedJobs() {
        return await(clients.get(0).queues().list(QUEUE)).get(0).depth();
    }

    @Override
    public void close() {
        for (BusClient client : clients) {
            client.close();
        }
    }

    private BusClient connect() {
        BusClient client = BusClient.to(URI.create(router.url())).start();
        clients.add(client);
        return client;
    }

    /** Over REST, since the released client has no call for it. */
    private String create(String path) {
        router.http().post("/v1/buses", Map.of("path", path)).expect(201);
        return path;
    }

    private static <T> T await(CompletableFuture<T> answer) {
        return answer.orTimeout(60, SECONDS).join();
    }
}
