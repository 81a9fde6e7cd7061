package dev.shardwire.bench.client;

import io.nats.client.Connection;
import io.nats.client.JetStream;
import io.nats.client.JetStreamManagement;
import io.nats.client.Message;
import io.nats.client.MessageHandler;
import io.nats.client.Nats;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** NATS's official Java client. Only jobs go through JetStream. */
final class NatsClients implements Clients {
    private static final String STREAM = "jobs";
    private static final String CONSUMER = "workers";

    private final String url;
    private final List<Connection> connections = new ArrayList<>();

    private interface Step {
        void run() throws Exception;
    }

    NatsClients(String url) {
        this.url = url;
    }

    static String version() {
        return "jnats " + Nats.CLIENT_VERSION;
    }

    @Override
    public Publisher publisher() {
        Connection connection = connect();
        return payload -> {
            connection.publish(TOPIC, payload);
            return null;
        };
    }

    @Override
    public Publisher transientPublisher() {
        return publisher();
    }

    @Override
    public void subscribe(Consumer<byte[]> listener) {
        subscribe(connect(), message -> listener.accept(message.getData()));
    }

    @Override
    public Function<byte[], CompletableFuture<byte[]>> caller() {
        Connection connection = connect();
        return payload -> connection.request(TOPIC, payload).thenApply(Message::getData);
    }

    @Override
    public void serve(UnaryOperator<byte[]> handler) {
        Connection connection = connect();
        subscribe(connection, request -> connection.publish(request.getReplyTo(), handler.apply(request.getData())));
    }

    @Override
    public void work(int workers, Consumer<byte[]> handler) {
        run(() -> {
            JetStreamManagement management = connect().jetStreamManagement();
            management.addStream(StreamConfiguration.builder()
                    .name(STREAM)
                    .subjects(TOPIC)
                    .retentionPolicy(RetentionPolicy.WorkQueue)
                    .storageType(StorageType.File)
                    .build());
            management.addOrUpdateConsumer(
                    STREAM,
                    ConsumerConfiguration.builder()
                            .durable(CONSUMER)
                            .ackPolicy(AckPolicy.Explicit)
                            .build());
            for (int i = 0; i < workers; i++) {
                connect().getConsumerContext(STREAM, CONSUMER).consume(job -> {
                    handler.accept(job.getData());
                    job.ack();
                });
            }
        });
    }

    @Override
    public Publisher jobPublisher() {
        JetStream jetStream = get(() -> connect().jetStream());
        return payload -> jetStream.publishAsync(TOPIC, payload);
    }

    /** A work queue's stream keeps a message until it is acknowledged. */
    @Override
    public long unacknowledgedJobs() {
        return get(() -> connections.get(0).jetStreamManagement().getStreamInfo(STREAM))
                .getStreamState()
                .getMsgCount();
    }

    @Override
    public void close() {
        connections.forEach(connection -> run(connection::close));
    }

    private Connection connect() {
        Connection connection = get(() -> Nats.connect(url));
        connections.add(connection);
        return connection;
    }

    private static void subscribe(Connection connection, MessageHandler handler) {
        connection.createDispatcher(handler).subscribe(TOPIC);
        run(() -> connection.flush(Duration.ofSeconds(60)));
    }

    private static void run(Step step) {
        get(() -> {
            step.run();
            return true;
        });
    }

    private static <T> T get(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
