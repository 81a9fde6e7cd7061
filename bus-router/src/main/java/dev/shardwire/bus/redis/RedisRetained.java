package dev.shardwire.bus.redis;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.delivery.RetainedRead;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Reads one partition's retained values. {@code commit.lua} writes them. */
record RedisRetained(Partition partition) implements RetainedRead.Source {
    private static final Script LIST = Script.reading("bus/redis/list-retained.lua");
    private static final Script READ = Script.reading("bus/redis/read-retained.lua");

    @Override
    public CompletableFuture<RetainedRead.Listing> list(List<RetainedTopic> topics, int valueBytes) {
        List<Object> arguments = new ArrayList<>(List.of(valueBytes));
        topics.forEach(topic -> arguments.add(topic.name()));
        return partition.log().write(LIST, arguments).thenApply(result -> {
            List<Reply> lists = result.reply().get(0).list();
            List<RetainedRead.Listed> listed = new ArrayList<>();
            for (int i = 0; i < lists.size(); i++) {
                for (Reply item : lists.get(i).list()) {
                    String[] fields = item.text().split(" ", 4);
                    listed.add(new RetainedRead.Listed(
                            requireNonNull(Cursor.read(fields[0])),
                            topics.get(i).busId(),
                            new Reach(fields[2]),
                            Integer.parseInt(fields[1])));
                }
            }
            var end = new Cursor(
                    result.position().epoch(), Positions.endOf(result.position().sequence()));
            return new RetainedRead.Listing(
                    end, lists.size(), listed, valuesIn(result.reply().get(1)));
        });
    }

    @Override
    public CompletableFuture<Map<String, byte[]>> values(List<String> ids) {
        return partition.store().run(READ, ids).thenApply(result -> valuesIn(result.reply()));
    }

    private static Map<String, byte[]> valuesIn(Reply reply) {
        Map<String, byte[]> values = new HashMap<>();
        reply.forEachField((id, value) -> values.put(id, value.bytes()));
        return values;
    }
}
