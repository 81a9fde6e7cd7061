package dev.shardwire.system.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Http;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The same calls to a paused world of its own, each through the next router, and what its buses got. */
final class Voyage {
    private static final AtomicInteger BEGUN = new AtomicInteger();
    private static final List<String> BUSES = List.of("", "/deck", "/deck/cabin", "/mast", "/mast/buoy");
    private static final int ROUNDS = 8;

    private final String name = "voyage" + BEGUN.incrementAndGet();
    private final String world = "/v1/worlds/" + name;
    private final Supplier<Http> routers;
    private final Random script = new Random(5);

    Voyage(long seed, Supplier<Http> routers) {
        this.routers = routers;
        List<Map<String, Object>> buses = BUSES.stream().map(this::linked).toList();
        routers.get().put(world + "/topology", Map.of("buses", buses)).expect(200);
        routers.get().patch(world, Map.of("speed", 0, "seed", seed)).expect(200);
    }

    /** @param halfway gets the URL and the body of an advance that has yet to be made */
    List<String> run(BiConsumer<String, Map<String, Object>> halfway) {
        for (int round = 1; round <= ROUNDS; round++) {
            for (int n = 0; n < 6; n++) {
                routers.get()
                        .post(
                                "/v1/messages",
                                Map.of(
                                        "bus",
                                        "/" + name + anyBus(),
                                        "topic",
                                        "m" + round + "-" + n,
                                        "data",
                                        n,
                                        "size",
                                        1 + script.nextInt(40)))
                        .expect(202);
            }
            routers.get()
                    .patch("/v1/buses/" + Http.escape("/" + name + anyBus()), Map.of("down", script.nextInt(3) == 0))
                    .expect(200);
            Map<String, Object> step = Map.of("toMs", round * 60);
            if (round == ROUNDS / 2) {
                halfway.accept(world + "/advance", step);
            }
            routers.get().post(world + "/advance", step).expect(200);
        }
        routers.get().post(world + "/advance", Map.of("ms", 60_000)).expect(200);
        assertThat(routers.get().get(world).json().path("nextMs").isNull()).isTrue();
        return BUSES.stream().flatMap(this::heardOn).toList();
    }

    List<String> run() {
        return run((url, step) -> {});
    }

    private Map<String, Object> linked(String bus) {
        return bus.equals("/deck")
                ? Map.of("path", "/" + name + bus)
                : Map.of(
                        "path",
                        "/" + name + bus,
                        "bandwidth",
                        3000,
                        "latencyMs",
                        script.nextInt(30),
                        "jitterMs",
                        25,
                        "loss",
                        0.1);
    }

    private String anyBus() {
        return BUSES.get(script.nextInt(BUSES.size()));
    }

    private Stream<String> heardOn(String bus) {
        return routers.get()
                .get("/v1/messages?limit=1000&bus=/" + name + bus)
                .expect(200)
                .json()
                .path("messages")
                .valueStream()
                .map(message -> bus + " " + message.path("topic").asString() + " "
                        + message.at("/data/reason").asString("") + " " + message.required("atMs"));
    }
}
