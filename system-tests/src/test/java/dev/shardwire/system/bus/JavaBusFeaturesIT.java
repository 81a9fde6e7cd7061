package dev.shardwire.system.bus;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusLink;
import dev.shardwire.bus.client.Call;
import dev.shardwire.bus.client.Job;
import dev.shardwire.bus.client.Message;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.bus.client.Responder;
import dev.shardwire.bus.client.Simulation;
import dev.shardwire.bus.client.Topology;
import dev.shardwire.bus.client.WorkQueue;
import dev.shardwire.bus.client.WorkQueues;
import dev.shardwire.bus.client.Worker;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Suite;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Calls, work queues, retained values, transient messages and topology, between Java clients of two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class JavaBusFeaturesIT {
    private final URI secondRouter;
    private final BusClient one;
    private final BusClient two;
    private final String root;
    private final String zone;

    JavaBusFeaturesIT(Suite suite) {
        secondRouter = URI.create(suite.bus(1).url());
        one = BusClient.to(URI.create(suite.bus(0).url())).start();
        two = BusClient.to(secondRouter).start();
        Ship ship = Ship.with(suite.bus(0).http(), "/zone");
        root = ship.path("");
        zone = ship.path("/zone");
    }

    @AfterEach
    void stop() {
        one.close();
        two.close();
    }

    @Test
    void aCallGetsItsReplyOrItsCause() {
        Responder shop = two.serve(root, "shop.*", request -> {
            if (request.topic().equals("shop.steal")) {
                throw new ResponderError("caught", "Not here.");
            }
            return new Reply(request.data(), Map.of("from", request.sender() + request.headers()));
        });
        get(shop.ready());
        Call buy = Call.of(zone, "shop.buy", RawJson.of(new byte[] {1, 2})).withHeaders(Map.of("trace", "é"));

        Reply reply = get(one.request(buy));

        assertThat(reply.data().as(byte[].class)).containsExactly(1, 2);
        assertThat(reply.headers()).isEqualTo(Map.of("from", zone + "{trace=é}"));
        assertThat(refusalOf(one.request(zone, "shop.steal", RawJson.NULL)))
                .isInstanceOfSatisfying(
                        ResponderError.class,
                        error -> assertThat(error.errorCode()).isEqualTo("caught"));
        assertThat(refusalOf(one.request(buy.within(zone))).code()).isEqualTo("no-responder");
        shop.close();
        Await.until("the shop to leave", () -> hasNoResponder(buy));
    }

    @Test
    @Tag("slow")
    void aResponderThatWasFrozenPastTheTimeoutNeverStartsThoseCalls() {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command = new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ShopProcess.class.getName(),
                secondRouter.toString(),
                root);
        try (Child shop = Child.start("shop", command)) {
            Await.until("the shop to serve", () -> shop.log().contains("serving"));
            get(buy("before", 20_000));

            shop.signal("STOP");
            List<CompletableFuture<Reply>> stale =
                    IntStream.range(0, 30).mapToObj(n -> buy("stale", 500)).toList();
            assertThat(stale)
                    .allSatisfy(call -> assertThat(refusalOf(call).code()).isEqualTo("timeout"));
            // It lies behind the others in the same buffer, which shows that the shop did read them.
            CompletableFuture<Reply> patient = buy("patient", 20_000);
            shop.signal("CONT");

            assertThat(get(patient).data().as(String.class)).isEqualTo("patient");
            assertThat(shop.log().lines().filter(line -> line.startsWith("started")))
                    .containsExactly("started before", "started patient");
        }
    }

    @Test
    void aQueueCollectsWithoutWorkersAndRepeatsWhatFails() {
        List<String> attempts = new CopyOnWriteArrayList<>();
        Worker first = one.work(root, "mail.*", "mailers", job -> {});
        get(first.ready());
        get(first.closeWithin(Duration.ZERO));
        Await.until("the worker to leave", () -> queue().members() == 0);
        IntStream.range(0, 20).forEach(n -> get(one.publish(zone, "mail.send", RawJson.of(n))));
        assertThat(queue())
                .extracting(WorkQueues.Status::queue, WorkQueues.Status::depth)
                .containsExactly("mailers", 20L);

        two.work(root, "mail.*", "mailers", job -> {
            attempts.add(job.data() + "/" + job.attempt());
            if (job.data().as(Integer.class) == 7 && job.attempt() == 1) {
                throw new IllegalStateException("A first attempt that fails.");
            }
        });

        Await.until("the jobs to be done", () -> queue().depth() == 0);
        assertThat(attempts).hasSize(21).doesNotHaveDuplicates().contains("7/2");
        assertThat(refusalOf(one.work(root, "other", "mailers", job -> {}).ready())
                        .code())
                .isEqualTo("queue-conflict");
        get(one.queues().delete(root, "mailers"));
        assertThat(get(two.queues().list(root))).isEmpty();
    }

    @Test
    @Tag("slow")
    void aBlockedJobOutlastsItsAckTimeAndHearsWhenItsQueueIsDeleted() {
        List<Job> started = new CopyOnWriteArrayList<>();
        WorkQueue queue = WorkQueue.of(root, "build", "builders").withAckTime(Duration.ofSeconds(2));
        for (BusClient client : List.of(one, two)) {
            get(client.work(queue, job -> {
                        started.add(job);
                        job.lost().join();
                    })
                    .ready());
        }
        get(one.publish(zone, "build", RawJson.NULL));
        Await.until("the job to start", () -> !started.isEmpty());
        long startedAt = System.nanoTime();

        Await.until("its first time to be over", () -> System.nanoTime() - startedAt > SECONDS.toNanos(3));

        assertThat(started).singleElement().matches(job -> !job.isLost());
        get(one.queues().delete(root, "builders"));
        get(started.get(0).lost());
    }

    @Test
    void retainedValuesComeFirstAndCanBeReadInPagesAndCleared() {
        String padding = "x".repeat(400_000);
        for (int n = 0; n < 6; n++) {
            get(one.publish(Publication.of(zone, "chat", RawJson.of(padding + n))
                    .retain(5)
                    .withHeaders(Map.of("n", "" + n))));
        }
        List<Message> heard = new CopyOnWriteArrayList<>();
        get(two.subscribeRetained(root, "chat", heard::add).ready());
        Await.until("the retained values", () -> heard.size() == 5);

        assertThat(heard).allMatch(value -> value.kind() == Message.Kind.RETAINED);
        assertThat(heard).map(value -> value.headers().get("n")).containsExactly("1", "2", "3", "4", "5");
        assertThat(get(two.retained().read(root, ">"))).isEqualTo(heard);

        get(one.retained().clear(zone, "chat"));
        Await.until("the clear", () -> heard.size() == 6);
        assertThat(heard.get(5)).extracting(Message::kind, Message::sender).containsExactly(Message.Kind.CLEARED, zone);
        assertThat(get(two.retained().read(root, ">"))).isEmpty();
    }

    @Test
    void aSlowListenerGetsTheLatestPositionAndHowManyItSkipped() {
        List<Message> heard = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        get(two.subscribe(root, "move", message -> {
                    heard.add(message);
                    release.join();
                })
                .ready());
        // It leaves this client connected, which a transient message does not wait for.
        get(one.publish(zone, "hello", RawJson.NULL));

        for (int x = 1; x <= 200; x++) {
            get(one.publish(Publication.of(zone, "move", RawJson.of(x)).replacing("ann")));
        }
        release.complete(null);

        Await.until(
                "the latest", () -> heard.stream().anyMatch(move -> move.data().equals(RawJson.of(200))));
        assertThat(heard).hasSizeLessThan(200).allMatch(move -> move.kind() == Message.Kind.TRANSIENT);
        assertThat(heard.stream().mapToLong(move -> 1 + move.skipped()).sum()).isEqualTo(200);
    }

    @Test
    void topologyCallsShapeATree() {
        Topology topology = one.topology();
        String name = root.substring(1) + " é+";
        Topology.Bus deck = get(topology.create("/" + name + "/deck", name, 1_000.0));
        assertThat(get(topology.bus(deck.path()))).isEqualTo(deck);
        assertThat(get(topology.world(name)).buses()).isEqualTo(2);
        assertThat(get(topology.worlds())).map(Topology.World::name).contains(name);
        assertThat(get(topology.route(deck.id(), 2_000, null)))
                .extracting(Topology.Hop::direction, Topology.Hop::arrivesInMs)
                .containsExactly(tuple("up", 2_000.0));
        assertThat(get(topology.setBandwidth(deck.id(), null)).bandwidth()).isNull();
        assertThat(get(topology.rename(deck.id(), "hold")).path()).isEqualTo("/" + name + "/hold");

        assertThat(get(topology.detach(deck.id(), name + "2")).parent()).isNull();
        assertThat(refusalOf(topology.attach(root, deck.id())).code()).isEqualTo("different-worlds");
        assertThat(get(topology.attachChild(name, deck.id())).child().id()).isEqualTo(deck.id());
        assertThat(get(topology.buses(name))).map(Topology.Bus::name).containsExactly(name, name + "2");

        assertThat(refusalOf(topology.delete(name)).code()).isEqualTo("has-children");
        get(topology.deleteTree(name));
        assertThat(refusalOf(topology.bus(deck.id())).status()).isEqualTo(404);
    }

    @Test
    void aWorldIsLoadedPausedAndStepped() {
        String ship = root + "-ship";
        Simulation simulation = one.topology().simulation(ship.substring(1));
        BusLink slow = BusLink.PERFECT.withBandwidth(1000.0).withLatency(0.5, 0);
        assertThat(get(simulation.put(Map.of(ship, slow.withLoss(1).withDown(true)))))
                .isEqualTo(get(simulation.export()));
        assertThat(get(one.topology().setLink(ship, slow)).link()).isEqualTo(slow);
        get(simulation.setSpeed(0));
        get(simulation.setSeed(7));
        assertThat(get(simulation.setSizeFromData(true)))
                .extracting(Topology.World::speed, Topology.World::seed, Topology.World::sizeFromData)
                .containsExactly(0.0, 7L, true);
        var arrival = new CompletableFuture<Message>();
        get(one.subscribe(ship, ">", arrival::complete).ready());
        get(one.publish(Publication.of(ship, "t", RawJson.NULL)));

        assertThat(get(simulation.advanceBy(1)).nowMs()).isEqualTo(1);
        assertThat(get(simulation.advanceToNext()).nowMs()).isEqualTo(4.5);
        assertThat(get(simulation.advanceTo(9)).nowMs()).isEqualTo(9);
        assertThat(get(arrival).atMs()).isEqualTo(4.5);
    }

    private CompletableFuture<Reply> buy(String item, long timeoutMillis) {
        return one.request(Call.of(zone, "buy", RawJson.of(item)).withTimeout(Duration.ofMillis(timeoutMillis)));
    }

    private boolean hasNoResponder(Call call) {
        Refusal refusal = refusalOf(two.request(call));
        return refusal.code().equals("no-responder");
    }

    private WorkQueues.Status queue() {
        return get(one.queues().list(root)).get(0);
    }

    private static <T> T get(CompletableFuture<T> future) {
        return future.orTimeout(30, SECONDS).join();
    }

    private static Refusal refusalOf(CompletableFuture<?> future) {
        return (Refusal) catchThrowableOfType(ExecutionException.class, () -> future.get(30, SECONDS))
                .getCause();
    }
}
