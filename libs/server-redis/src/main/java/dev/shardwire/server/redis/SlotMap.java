package dev.shardwire.server.redis;

import java.util.List;
import java.util.Optional;
import org.springframework.data.redis.connection.RedisNode;

/** Which nodes have which slots, as one node of a cluster believes. */
record SlotMap(List<Range> ranges) {
    /** @param nodes the master, then its replicas */
    record Range(long first, long last, List<RedisNode> nodes) {}

    /**
     * Reads the reply to {@code CLUSTER SLOTS}. Lettuce's parser would build a set of every slot's number each time.
     *
     * @param askedHost stands for an address that the cluster leaves empty
     */
    static SlotMap parse(List<?> reply, String askedHost) {
        return new SlotMap(
                reply.stream().map(range -> rangeOf((List<?>) range, askedHost)).toList());
    }

    Optional<RedisNode> masterOf(int slot) {
        return ranges.stream()
                .filter(range -> range.first() <= slot && slot <= range.last())
                .findFirst()
                .map(range -> range.nodes().get(0));
    }

    List<RedisNode> masters() {
        return ranges.stream().map(range -> range.nodes().get(0)).distinct().toList();
    }

    List<RedisNode> nodes() {
        return ranges.stream()
                .flatMap(range -> range.nodes().stream())
                .distinct()
                .toList();
    }

    private static Range rangeOf(List<?> fields, String askedHost) {
        List<RedisNode> nodes = fields.stream()
                .skip(2)
                .map(node -> nodeOf((List<?>) node, askedHost))
                .toList();
        return new Range((Long) fields.get(0), (Long) fields.get(1), nodes);
    }

    private static RedisNode nodeOf(List<?> fields, String askedHost) {
        String host = fields.get(0) instanceof String named && !named.isEmpty() ? named : askedHost;
        return new RedisNode(host, Math.toIntExact((Long) fields.get(1)));
    }
}
