package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** One replica of the smallest service that has a log: a list of notes. */
final class Notes implements Log.Listener, AutoCloseable {
    static final HashTag KEYS = HashTag.of("notes", 0);
    static final Script ADD = Script.writing("notes/add.lua");
    static final Script CHATTER = Script.writing("notes/chatter.lua");
    static final Script ALL = Script.reading("notes/all.lua");

    final Partitions partitions;
    final Store store;
    final Log log;
    final MeterRegistry meters;
    final List<String> notes = new CopyOnWriteArrayList<>();
    /** Every call of the listener but {@code entry}. */
    final List<String> events = new CopyOnWriteArrayList<>();

    volatile boolean needsEveryEntry = true;
    volatile Runnable afterNextLoad = () -> {};
    volatile Consumer<LogEntry> afterEntry = entry -> {};
    private final ConfigurableApplicationContext context;

    Notes(Partitions partitions, MeterRegistry meters, ConfigurableApplicationContext context) {
        this.partitions = partitions;
        store = partitions.first().store();
        log = partitions.first().log();
        this.meters = meters;
        this.context = context;
        log.follow(this);
    }

    static class Beans {
        @Bean
        Keyspace keyspace(Environment settings) {
            return switch (settings.getProperty("format", "1")) {
                case "1" -> keys(1);
                case "2" -> keys(2).migratingFrom(1, "notes/shout-all.lua");
                case "3" -> keys(3).migratingFrom(1, "notes/shout-all.lua").migratingFrom(2);
                default -> keys(4).migratingFrom(1, "notes/shout-all.lua").migratingFrom(3);
            };
        }

        @Bean
        MemoryBudget budget() {
            return new MemoryBudget(1 << 28, pool -> {});
        }

        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }

        @Bean
        Retention retention(Environment settings) {
            var maxAge = settings.getProperty("max-age", Duration.class, Duration.ofHours(1));
            return new Retention(maxAge, settings.getProperty("max-bytes", Long.class, 1L << 27));
        }

        @Bean(destroyMethod = "")
        Notes notes(Partitions partitions, MeterRegistry meters, ConfigurableApplicationContext context) {
            return new Notes(partitions, meters, context);
        }
    }

    @Import(Beans.class)
    @ImportAutoConfiguration({StoreAutoConfiguration.class, DataRedisAutoConfiguration.class, SslAutoConfiguration.class
    })
    static class Application {}

    public static void main(String[] arguments) throws InterruptedException {
        new SpringApplicationBuilder(Application.class).run(arguments);
        System.out.println("started");
        Thread.currentThread().join();
    }

    private static Keyspace keys(int format) {
        return new Keyspace("notes", format)
                .partitioned()
                .withUsage("notes/usage.lua")
                .onMint("notes/mint.lua");
    }

    static Notes start(Map<String, String> redis, String... settings) {
        return new SpringApplicationBuilder(Application.class)
                .properties(Map.<String, Object>copyOf(redis))
                .properties(settings)
                .run()
                .getBean(Notes.class);
    }

    static Notes start(FaultyProxy redis, String... settings) {
        return start(Map.of("spring.data.redis.port", "" + redis.port()), settings);
    }

    static <T> T done(CompletableFuture<T> future) {
        return future.orTimeout(20, TimeUnit.SECONDS).join();
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(20))
                .until(condition);
    }

    /** Also checks that the refusal arrives bare. */
    static Refusal unavailable(CompletableFuture<?> call) {
        Throwable failure = done(call.handle((value, thrown) -> thrown));
        assertThat(failure).isInstanceOf(Refusal.class);
        assertThat(((Refusal) failure).status()).isEqualTo(503);
        return (Refusal) failure;
    }

    CompletableFuture<Result> tryAdd(String note) {
        return log.write(ADD, List.of(note));
    }

    void add(String... added) {
        for (String note : added) {
            done(tryAdd(note));
        }
    }

    void awaitLiveWith(String... expected) {
        until(() -> log.isLive() && notes.equals(List.of(expected)));
    }

    void awaitEvents(String... expected) {
        until(() -> events.size() >= expected.length);
        assertThat(events).containsExactly(expected);
    }

    @Override
    public CompletableFuture<LogPosition> load() {
        record("load");
        return store.run(ALL, List.of()).thenApply(result -> {
            notes.clear();
            notes.addAll(result.reply().list().stream().map(Reply::text).toList());
            Runnable once = afterNextLoad;
            afterNextLoad = () -> {};
            once.run();
            return result.position();
        });
    }

    @Override
    public void entry(LogEntry entry) {
        notes.add(store.loop().inLoop() ? new String(entry.payload(), UTF_8) : "off the loop");
        afterEntry.accept(entry);
    }

    @Override
    public boolean needsEveryEntry() {
        return needsEveryEntry;
    }

    @Override
    public void stale() {
        record("stale");
    }

    @Override
    public void live() {
        record("live");
    }

    @Override
    public void close() {
        context.close();
    }

    private void record(String event) {
        events.add(store.loop().inLoop() ? event : "off the loop");
    }
}
