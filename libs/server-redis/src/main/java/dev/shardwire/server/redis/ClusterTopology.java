package dev.shardwire.server.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.api.StatefulRedisConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The masters of a Redis Cluster, each reached as if it stood alone. A cluster client would follow redirects, which
 * reorders writes and runs scripts on a slot that has half arrived.
 */
final class ClusterTopology implements Topology {
    /** How a node's own line of {@code CLUSTER NODES} shows a slot that it is importing. */
    private static final Pattern IMPORT_MARK = Pattern.compile("\\[(\\d+)-<-");

    private final RedisClusterConfiguration cluster;
    private final LettuceClientConfiguration client;
    private final Mono<SlotMap> slots;
    private final Flux<List<SlotMap>> lastTwoAnswers;
    private final Mono<List<Integer>> slotsBeingImported;

    // Only one lookup is under way at a time.
    private volatile List<RedisNode> knownNodes = List.of();
    private volatile RedisNode lastAsked;

    ClusterTopology(LettuceConnectionFactory factory) {
        cluster = requireNonNull(factory.getClusterConfiguration());
        client = factory.getClientConfiguration();
        lastAsked = cluster.getClusterNodes().iterator().next();
        slots = Mono.fromCallable(this::askInTurn)
                .subscribeOn(Schedulers.boundedElastic())
                .cache(ANSWER_HOLDS);
        lastTwoAnswers = slots.onErrorComplete()
                .delaySubscription(ASK_AGAIN_EVERY)
                .repeat()
                .buffer(2, 1)
                .share();
        slotsBeingImported = slots.flatMapIterable(SlotMap::masters)
                .flatMap(master -> Mono.fromCallable(() -> askForImports(master))
                        .subscribeOn(Schedulers.boundedElastic())
                        // A master that is away must not hold up the slots of the others.
                        .onErrorComplete())
                .flatMapIterable(imports -> imports)
                .collectList()
                .cache(ANSWER_HOLDS);
    }

    @Override
    public Mono<Master> masterOf(HashTag tag) {
        int slot = tag.slot();
        return slots.flatMap(map -> Mono.justOrEmpty(map.masterOf(slot)))
                .switchIfEmpty(Mono.error(() -> new IOException("no master has slot " + slot)))
                .map(node -> new Master(node.asString(), factoryFor(node), wholenessOf(slot), successorOf(node, slot)));
    }

    @Override
    public String address() {
        return "the cluster " + cluster.getClusterNodes();
    }

    @Override
    public boolean isCluster() {
        return true;
    }

    /**
     * If the source of a move fails over, its successor knows of no move and serves what is left of the slot. Only the
     * target remembers. Writing there would make new keys in the place of those that have moved.
     */
    private Mono<?> wholenessOf(int slot) {
        return slotsBeingImported
                .filter(imported -> !imported.contains(slot))
                .switchIfEmpty(Mono.error(() -> new RedisCommandExecutionException(
                        "SPLIT the move of slot " + slot + " was cut short. Run redis-cli --cluster fix")));
    }

    /** Two nodes must name it, since one that is behind would still name an earlier master. */
    private Mono<String> successorOf(RedisNode master, int slot) {
        return lastTwoAnswers
                .filter(two -> two.get(0).masterOf(slot).equals(two.get(1).masterOf(slot)))
                .concatMap(two -> Mono.justOrEmpty(two.get(1).masterOf(slot)))
                .filter(named -> !named.equals(master))
                .next()
                .map(RedisNode::asString);
    }

    /** Each lookup begins at the next node, so that none which is dead or behind holds up more than one. */
    private SlotMap askInTurn() throws IOException {
        List<RedisNode> nodes = new ArrayList<>(Stream.concat(cluster.getClusterNodes().stream(), knownNodes.stream())
                .distinct()
                .toList());
        Collections.rotate(nodes, -nodes.indexOf(lastAsked) - 1);
        Exception failure = null;
        for (RedisNode node : nodes) {
            lastAsked = node;
            try {
                SlotMap map = ask(node);
                knownNodes = map.nodes();
                return map;
            } catch (IOException | RedisException e) {
                // A refusal, as of a wrong password, tells the operator more than a node that is away.
                failure = failure == null || !Outages.errorCode(e).isEmpty() ? e : failure;
            }
        }
        throw new IOException(failure);
    }

    /** Spring Data has {@code CLUSTER SLOTS} only on its cluster connection. */
    private SlotMap ask(RedisNode node) throws IOException {
        try (var connection = connect(node)) {
            // A node that is cut off from the majority has not heard what they decided.
            if (!connection.sync().clusterInfo().contains("cluster_state:ok")) {
                throw new IOException(node + " says that the cluster is down");
            }
            return SlotMap.parse(connection.sync().clusterSlots(), node.getRequiredHost());
        }
    }

    private List<Integer> askForImports(RedisNode master) {
        try (var connection = connect(master)) {
            return IMPORT_MARK
                    .matcher(connection.sync().clusterNodes())
                    .results()
                    .map(mark -> Integer.valueOf(mark.group(1)))
                    .toList();
        }
    }

    private StatefulRedisConnection<String, String> connect(RedisNode node) {
        return ((RedisClient) factoryFor(node).getRequiredNativeClient()).connect();
    }

    /** It needs no stopping: the threads are shared, and each connection is closed by its user. */
    private LettuceConnectionFactory factoryFor(RedisNode node) {
        var server = new RedisStandaloneConfiguration(node.getRequiredHost(), node.getRequiredPort());
        server.setUsername(cluster.getUsername());
        server.setPassword(cluster.getPassword());
        var factory = new LettuceConnectionFactory(server, client);
        factory.setShareNativeConnection(false);
        factory.start();
        return factory;
    }
}
