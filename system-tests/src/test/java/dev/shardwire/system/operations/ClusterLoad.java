package dev.shardwire.system.operations;

import static dev.shardwire.system.operations.Flow.Answer.ACKNOWLEDGED;
import static dev.shardwire.system.operations.Flow.Answer.REPEAT;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.system.operations.Placer.Placed;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import tools.jackson.databind.JsonNode;

/**
 * Traffic on every master of a cluster: a world and an inbox on each, the registry, and two connected players. Senders
 * use the first router and gateway, and receivers the second.
 */
final class ClusterLoad implements AutoCloseable {
    /** How many of a world's publishes the Java client has under way. */
    private static final int WINDOW = 20;

    /**
     * The flows that need one partition.
     *
     * @param prefix of the partition's keys
     * @param overRest the one of the flows whose sender sees a 503 itself
     */
    record Lane(String prefix, Flow overRest, List<Flow> flows) {}

    final Traffic traffic = new Traffic();
    final List<Lane> lanes = new ArrayList<>();
    final Flow betweenPlayers = traffic.flow("players");

    private final TestCluster cluster;
    private final Suite suite;
    private final String name;
    private final Deque<AutoCloseable> clients = new ArrayDeque<>();

    /** @param name keeps its worlds, peers and entries apart from those of other tests */
    ClusterLoad(TestCluster cluster, Suite suite, String name) {
        this.cluster = cluster;
        this.suite = suite;
        this.name = name;
    }

    void start() {
        BusClient publisher = closeLater(BusClient.to(urlOf(suite.bus(0))).start());
        BusClient subscriber = closeLater(BusClient.to(urlOf(suite.bus(1))).start());
        var placer = new Placer(suite, name);
        for (TestRedis master : cluster.masters()) {
            startWorld(placer.worldOn(master), publisher, subscriber);
            startMail(placer.hostedPeerOn(master), placer.hostedPeerOn(master));
        }
        startPlayers();
        startRegistering();
    }

    @Override
    public void close() throws Exception {
        traffic.close();
        for (AutoCloseable client : clients) {
            client.close();
        }
    }

    private void startWorld(Placed world, BusClient publisher, BusClient subscriber) {
        Flow overRest = traffic.flow("post-" + world.name());
        Flow bySocket = traffic.flow("publish-" + world.name());
        lanes.add(new Lane(world.prefix(), overRest, List.of(overRest, bySocket)));
        subscribe(subscriber, world.name(), overRest);
        subscribe(subscriber, world.name(), bySocket);

        traffic.keepSending(overRest.name(), number -> {
            var message = Map.of("bus", world.name(), "topic", overRest.name(), "data", number, "key", "" + number);
            return answer(suite.bus(0).http().post("/v1/messages", message), 202);
        });
        var window = new Semaphore(WINDOW);
        traffic.keepSending(bySocket.name(), number -> {
            window.acquireUninterruptibly();
            publisher.publish(world.name(), bySocket.name(), RawJson.of(number)).whenComplete((id, failure) -> {
                window.release();
                if (failure != null) {
                    traffic.fault(bySocket.name() + " failed: " + failure);
                }
            });
            return ACKNOWLEDGED;
        });
    }

    private void subscribe(BusClient client, String bus, Flow flow) {
        var listener = new BusListener() {
            @Override
            public void onMessage(Message message) {
                flow.receive(message.data().as(Integer.class));
            }

            @Override
            public void onGap() {
                flow.gap();
            }
        };
        client.subscribe(bus, flow.name(), listener)
                .ready()
                .orTimeout(20, SECONDS)
                .join();
    }

    private void startMail(Placed sender, Placed inbox) {
        Flow flow = traffic.flow("mail-" + inbox.name());
        lanes.add(new Lane(inbox.prefix(), flow, List.of(flow)));
        read(inbox.name(), flow);
        traffic.keepSending(flow.name(), number -> {
            var message = Map.of("target", inbox.name(), "prefix", "MAIL", "data", number, "key", "" + number);
            return answer(suite.gateway(0).http().post("/v1/peers/" + sender.name() + "/messages", message), 200);
        });
    }

    private void startPlayers() {
        String target = name + "-guest";
        read(target, betweenPlayers);
        TestSocket sender = connect(suite.gateway(0), name + "-friend");
        traffic.keepSending(betweenPlayers.name(), number -> {
            sender.ok(Map.of("type", "send", "target", target, "prefix", "CHAT", "data", number));
            return ACKNOWLEDGED;
        });
    }

    private void read(String peer, Flow flow) {
        TestSocket socket = connect(suite.gateway(1), peer);
        traffic.repeat(() -> {
            assertThat(socket.isOpen()).as("the socket of " + peer + " is open").isTrue();
            for (JsonNode frame : socket.drain()) {
                switch (frame.path("type").asString()) {
                    case "object" -> flow.receive(frame.path("data").asInt());
                    case "gap" -> flow.gap();
                    default -> traffic.fault(peer + " got " + frame);
                }
            }
        });
    }

    private TestSocket connect(Service gateway, String peer) {
        TestSocket socket = gateway.http().socket("/v1/ws?listen=*&peer=" + peer);
        clients.push(socket::abort);
        socket.await("ready");
        return socket;
    }

    /** Each number is an entry of its own. A snapshot counts as a gap. */
    private void startRegistering() {
        Flow flow = traffic.flow("registrations");
        lanes.add(new Lane("shardwire:{naming}:v1:", flow, List.of(flow)));
        closeLater(NamingClient.to(urlOf(suite.naming(0)))
                        .watch(List.of(name))
                        .listener(new Watcher(flow))
                        .start())
                .ready()
                .orTimeout(20, SECONDS)
                .join();
        var lease = Map.of("addresses", List.of("10.0.0.2:7000"), "ttlSeconds", 600);
        traffic.keepSending(
                flow.name(),
                number -> answer(
                        suite.naming(0).http().put("/v1/services/" + name + "/instances/" + number, lease), 200, 201));
    }

    private static Flow.Answer answer(Reply reply, Integer... successes) {
        if (reply.status() == 503) {
            return REPEAT;
        }
        assertThat(reply.status()).as("%s", reply).isIn(List.of(successes));
        return ACKNOWLEDGED;
    }

    private static List<URI> urlOf(Service replica) {
        return List.of(URI.create(replica.url()));
    }

    private <T extends AutoCloseable> T closeLater(T client) {
        clients.push(client);
        return client;
    }

    private static final class Watcher implements NamingListener {
        private final Flow flow;

        Watcher(Flow flow) {
            this.flow = flow;
        }

        /** A snapshot has no order, so the entries that arrive together are sorted. */
        @Override
        public void onChanges(List<Change> changes) {
            changes.stream()
                    .filter(change -> change.kind() == Change.Kind.ADDED)
                    .map(change -> Integer.parseInt(change.entry().id()))
                    .sorted()
                    .forEach(flow::receive);
        }

        @Override
        public void onSync(Sync.Mode mode) {
            if (mode == Sync.Mode.SNAPSHOT) {
                flow.gap();
            }
        }
    }
}
