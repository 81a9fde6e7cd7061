package dev.shardwire.system.operations;

import static dev.shardwire.system.operations.Flow.Answer.ACKNOWLEDGED;
import static dev.shardwire.system.operations.Flow.Answer.REPEAT;
import static dev.shardwire.system.operations.Flow.Answer.UNKNOWN;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.system.bus.RollingRouters;
import dev.shardwire.system.gateway.RollingGateways;
import dev.shardwire.system.naming.RollingNaming;
import dev.shardwire.system.operations.Traffic.Balancer;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Two replicas of each service, in token mode and with the shipped graces and timeouts. */
class RollingRestartIT {
    @AutoClose
    private final Suite suite = Suite.of(2, 2, 2).tokenMode().start().awaitRegistered();

    private final String admin = suite.tokens().admin();
    private final Traffic traffic = new Traffic();
    private final Deque<AutoCloseable> clients = new ArrayDeque<>();
    private final AtomicInteger snapshots = new AtomicInteger();
    private volatile String restartingUrl = "";
    private NamingClient watcher;
    private NamingClient owner;

    @AfterEach
    void closeClients() throws Exception {
        traffic.close();
        for (AutoCloseable client : clients) {
            client.close();
        }
    }

    @Test
    void restartingEveryReplicaTwiceLosesAndRepeatsNothing() {
        startNamingTraffic();
        startBusTraffic();
        startGatewayTraffic();

        // The first round adds the hardest case of each service to that traffic.
        new RollingNaming(suite).restartUnnoticed(this::restart);
        keepRegistering();
        new RollingRouters(suite, watcher).restartUnderLoad(this::restart);
        new RollingGateways(suite).restartInMidSend(this::restart);

        suite.services().forEach(this::restart);
        traffic.brisklyDuring(traffic::awaitProgress);

        traffic.stopSendingAndVerify();
        assertThat(watcher.view().instances("zone")).extracting(Entry::id).containsOnly("by-socket", "by-lease");
        assertThat(snapshots).as("snapshots, the first included").hasValue(1);
    }

    private void restart(Service replica) {
        restart(replica, replica::stop);
    }

    private void restart(Service replica, Runnable stop) {
        traffic.brisklyDuring(() -> {
            traffic.awaitProgress();
            restartingUrl = replica.url();
            stop.run();
        });
        assertThat(replica.log()).doesNotContain(" ERROR ", "\tat ");
        if (replica.jar() != Jar.NAMING) {
            await(replica + " to leave").atMost(20, SECONDS).until(() -> !isListed(replica));
        }
        replica.start();
        if (replica.jar() != Jar.NAMING) {
            await(replica + " to return").atMost(20, SECONDS).until(() -> isListed(replica));
        }
        restartingUrl = "";
    }

    private boolean isListed(Service replica) {
        return watcher.view().instances(replica.jar().module()).stream()
                .anyMatch(entry -> entry.addresses().contains(replica.url()));
    }

    /** Two zones stay, by a socket and by a lease that is shorter than the test. */
    private void startNamingTraffic() {
        watcher = closeLater(naming().listener(new Watcher()).start());
        watcher.ready().orTimeout(20, SECONDS).join();
        owner = closeLater(naming().watch(List.of()).start());
        owner.register(Registration.of("zone", "by-socket", "10.0.0.1:7000"));
        var rest = new Balancer(suite.replicas(Jar.NAMING), admin);
        var lease = Map.of("addresses", List.of("10.0.0.3:7000"), "ttlSeconds", 10);
        traffic.repeat(() -> rest.send("PUT", "/v1/services/zone/instances/by-lease", lease)
                .ifPresent(reply -> assertThat(reply.status()).as(reply.body()).isIn(200, 201, 503)));
        await("both zones")
                .atMost(20, SECONDS)
                .until(() -> watcher.view().instances("zone").size() == 2);
    }

    private void keepRegistering() {
        traffic.keepSending("registrations", number -> {
            owner.register(Registration.of("match", "" + number, "10.0.0.2:7000"))
                    .join();
            return ACKNOWLEDGED;
        });
    }

    private void startBusTraffic() {
        Http http = suite.bus(0).http().token(admin);
        http.post("/v1/buses", Map.of("path", "/ship/bridge")).expect(201);
        http.post("/v1/buses", Map.of("path", "/ship/engine", "bandwidth", 1000))
                .expect(201);
        closeLater(BusClient.discover(watcher).token(() -> admin).start())
                .subscribe("/ship/bridge", ">", new Subscriber())
                .ready()
                .orTimeout(20, SECONDS)
                .join();

        BusClient publisher =
                closeLater(BusClient.to(urls(Jar.BUS)).token(() -> admin).start());
        traffic.keepSending("bus-client", number -> {
            publisher.publish("/ship/engine", "bus-client", RawJson.of(number)).join();
            return ACKNOWLEDGED;
        });
        publishOverRest("bus-rest", 0);
        publishOverRest("bus-simulated", 10);
    }

    private void publishOverRest(String flow, int size) {
        var rest = new Balancer(suite.replicas(Jar.BUS), admin);
        traffic.keepSending(flow, number -> {
            var message =
                    Map.of("bus", "/ship/engine", "topic", flow, "data", number, "size", size, "key", flow + number);
            return rest.send("POST", "/v1/messages", message)
                    .filter(reply -> reply.status() != 503)
                    .map(reply -> reply.expect(202))
                    .map(accepted -> ACKNOWLEDGED)
                    .orElse(REPEAT);
        });
    }

    /** A hosted peer over REST and a peer on a socket each send to Inbox, who is hosted, and to Guest, who is not. */
    private void startGatewayTraffic() {
        for (String peer : List.of("Poster", "Inbox")) {
            suite.gateway(0).http().token(admin).put("/v1/peers/" + peer, "{}").expect(201);
        }
        for (String target : List.of("Inbox", "Guest")) {
            Player receiver = closeLater(new Player(suite, target, 0));
            traffic.repeat(() -> receiver.read(this::onPeerFrame));

            var rest = new Balancer(suite.replicas(Jar.GATEWAY), suite.tokens().mint("Poster", "peer"));
            String posts = "post-to-" + target;
            traffic.keepSending(posts, number -> {
                var message = Map.of("target", target, "prefix", posts, "data", number, "key", posts + number);
                return rest.send("POST", "/v1/peers/Poster/messages", message)
                        .map(Reply::json)
                        .map(outcome -> answer(target, outcome))
                        .orElse(REPEAT);
            });

            Player sender = closeLater(new Player(suite, "Friend of " + target, 1));
            String sends = "send-to-" + target;
            traffic.keepSending(
                    sends,
                    number -> sender.request(Map.of(
                                    "type",
                                    "send",
                                    "target",
                                    target,
                                    "prefix",
                                    sends,
                                    "data",
                                    number,
                                    "key",
                                    sends + number))
                            .map(outcome -> answer(target, outcome))
                            .orElse(REPEAT));
        }
    }

    /** Only a peer without an inbox may be offline, or leave a message's fate open when its socket goes. */
    private static Flow.Answer answer(String target, JsonNode outcome) {
        String word = outcome.path(outcome.has("code") ? "code" : "state").asString();
        boolean hosted = target.equals("Inbox");
        return switch (word) {
            case "delivered" -> ACKNOWLEDGED;
            case "sending", "unavailable" -> REPEAT;
            case "link-lost" -> hosted ? REPEAT : UNKNOWN;
            default -> {
                assertThat(word + " for " + target).as("%s", outcome).isEqualTo("peer-offline for Guest");
                yield REPEAT;
            }
        };
    }

    private void onPeerFrame(JsonNode frame) {
        assertThat(frame.path("type").asString()).as("%s", frame).isIn("object", "ready");
        if (frame.has("prefix")) {
            traffic.flow(frame.path("prefix").asString())
                    .receive(frame.path("data").asInt());
        }
    }

    private NamingClient.Builder naming() {
        return NamingClient.to(urls(Jar.NAMING)).token(() -> admin);
    }

    private List<URI> urls(Jar jar) {
        return suite.replicas(jar).stream().map(Service::url).map(URI::create).toList();
    }

    private <T extends AutoCloseable> T closeLater(T client) {
        clients.push(client);
        return client;
    }

    private final class Watcher implements NamingListener {
        @Override
        public void onChanges(List<Change> changes) {
            for (Change change : changes) {
                Entry entry = change.entry();
                if (change.kind() == Change.Kind.REMOVED && !mayLeave(entry)) {
                    traffic.fault(entry + " is alive, and left the view");
                } else if (change.kind() == Change.Kind.ADDED && entry.service().equals("match")) {
                    traffic.flow("registrations").receive(Integer.parseInt(entry.id()));
                }
            }
        }

        /** {@link RollingNaming} closes the clients of its realm when it is done. */
        private boolean mayLeave(Entry entry) {
            return entry.addresses().contains(restartingUrl) || entry.service().equals("realm");
        }

        @Override
        public void onSync(Sync.Mode mode) {
            if (mode == Sync.Mode.SNAPSHOT) {
                snapshots.incrementAndGet();
            }
        }
    }

    private final class Subscriber implements BusListener {
        @Override
        public void onMessage(Message message) {
            traffic.flow(message.topic()).receive(message.data().as(Integer.class));
        }

        @Override
        public void onGap() {
            traffic.fault("The subscriber was told of a gap");
        }
    }
}
