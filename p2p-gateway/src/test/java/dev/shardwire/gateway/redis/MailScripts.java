package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings.InboxSettings;
import dev.shardwire.server.redis.Keyspace;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Retention;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StoreAutoConfiguration;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.wire.memory.MemoryBudget;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.unit.DataSize;

/** The gateway's scripts for mail on a real Redis, with nothing else of the gateway around them. */
final class MailScripts implements AutoCloseable {
    private static final Keyspace KEYS = new Keyspace("gateway", 2).migratingFrom(1, lua("tally"), lua("migrate-1"));

    /** The sender of this name has the scope {@code peer:admin}. */
    static final String SERVER = "server";

    private static final Script HOST = Script.writing(lua("position"), lua("host"));
    private static final Script PUT = Script.writing(lua("position"), lua("tally"), lua("mail"), "mail/put-many.lua");
    private static final Script USAGE = Script.reading(lua("position"), lua("tally"), lua("mail"), lua("usage"));
    private static final Script ACKNOWLEDGE = Script.freeing(lua("tally"), lua("acknowledge"));
    private static final Script REMOVE = Script.freeing(lua("tally"), lua("remove"));

    /** @param last {@code stored}, or why the next was not */
    record Sent(long stored, String last) {}

    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    private String caps = "";

    MailScripts(TestRedis redis) {
        var settings = new MapPropertySource("redis", Map.<String, Object>copyOf(redis.settings()));
        context.getEnvironment().getPropertySources().addFirst(settings);
        context.registerBean(Keyspace.class, () -> KEYS);
        context.registerBean(Retention.class, () -> new Retention(Duration.ofMinutes(5), 1 << 20));
        context.registerBean(MemoryBudget.class, () -> new MemoryBudget(1 << 28, pool -> {}));
        context.register(StoreAutoConfiguration.class, DataRedisAutoConfiguration.class);
        context.refresh();
        setCaps(10_000, 16 << 20, 32 << 20, null);
    }

    void setCaps(int messages, long bytes, long sentBytes, @Nullable Long totalBytes) {
        DataSize total = totalBytes == null ? null : DataSize.ofBytes(totalBytes);
        caps = MailCaps.argument(
                new InboxSettings(messages, DataSize.ofBytes(bytes), DataSize.ofBytes(sentBytes), total));
    }

    void host(String... peers) {
        for (String peer : peers) {
            run(HOST, peer, "default", Integer.MAX_VALUE);
        }
    }

    String send(String sender, String target, int bytes) {
        return send(sender, target, "NOTE", bytes, 1).last();
    }

    Sent sendUntilRefused(String sender, String target, int bytes) {
        return send(sender, target, "NOTE", bytes, Integer.MAX_VALUE);
    }

    Sent send(String sender, String target, String prefix, int bytes, int count) {
        Reply reply = run(PUT, caps, target, sender, sender.equals(SERVER), prefix, bytes, count);
        return new Sent(reply.get(0).number(), reply.get(1).text());
    }

    /** @param prefix empty for all */
    void acknowledgeAll(String peer, String prefix) {
        String pastEveryPosition = "g";
        run(ACKNOWLEDGE, peer, pastEveryPosition, prefix);
    }

    void remove(String peer) {
        run(REMOVE, peer, "{}");
    }

    long countedBytes() {
        return run(USAGE, caps).get(0).number();
    }

    long maxTotalBytes() {
        return run(USAGE, caps).get(1).number();
    }

    @Override
    public void close() {
        context.close();
    }

    private Reply run(Script script, Object... arguments) {
        return context.getBean(Partitions.class)
                .first()
                .store()
                .run(script, List.of(arguments))
                .orTimeout(20, TimeUnit.SECONDS)
                .join()
                .reply();
    }

    private static String lua(String name) {
        return "gateway/redis/" + name + ".lua";
    }
}
