package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings.InboxSettings;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Script;
import dev.shardwire.testkit.TestRedis;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** The gateway's scripts for mail on a real Redis, with nothing else of the gateway around them. */
final class MailScripts implements AutoCloseable {
    /** The sender of this name has the scope {@code peer:admin}. */
    static final String SERVER = "server";

    private static final Script PUT = Script.writing(withMail("mail/put-many.lua"));
    private static final Script USAGE = Script.reading(withMail("mail/usage.lua"));
    private static final Script ACKNOWLEDGE = Script.freeing(Script.QUOTA, lua("tally"), lua("acknowledge"));

    /** @param last {@code stored}, or why the next was not */
    record Sent(long stored, String last) {}

    private final Replica replica;
    private String caps = "";

    MailScripts(TestRedis redis) {
        replica = new Replica(redis.settings(), 1);
        setCaps(10_000, 16 << 20, 32 << 20, null);
    }

    void setCaps(int messages, long bytes, long sentBytes, @Nullable Long totalBytes) {
        DataSize total = totalBytes == null ? null : DataSize.ofBytes(totalBytes);
        caps = MailCaps.argument(
                new InboxSettings(messages, DataSize.ofBytes(bytes), DataSize.ofBytes(sentBytes), total));
    }

    void host(String... peers) {
        for (String peer : peers) {
            replica.host(peer);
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
        replica.remove(peer);
    }

    long countedBytes() {
        return run(USAGE, caps).get(0).number();
    }

    long maxTotalBytes() {
        return run(USAGE, caps).get(1).number();
    }

    @Override
    public void close() {
        replica.close();
    }

    private Reply run(Script script, Object... arguments) {
        return replica.bean(Partitions.class)
                .first()
                .store()
                .run(script, List.of(arguments))
                .orTimeout(20, TimeUnit.SECONDS)
                .join()
                .reply();
    }

    private static String[] withMail(String file) {
        return new String[] {Script.QUOTA, lua("position"), lua("room"), lua("tally"), lua("mail"), file};
    }

    private static String lua(String name) {
        return "gateway/redis/" + name + ".lua";
    }
}
