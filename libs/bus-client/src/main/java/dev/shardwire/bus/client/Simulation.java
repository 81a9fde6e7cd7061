package dev.shardwire.bus.client;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.RestCalls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Controls one world: its clock, its seed and its trees as a whole. A call fails with the router's {@link Refusal}. */
public final class Simulation {
    private final RestCalls rest;
    private final Endpoint world;

    /** @param cursor every arrival up to {@code nowMs} lies before it */
    public record Advanced(double nowMs, String cursor) {}

    private record LinkedBus(
            String path,
            @Nullable Double bandwidth,
            @Nullable Double latencyMs,
            @Nullable Double jitterMs,
            @Nullable Double loss,
            @Nullable Boolean down) {
        static LinkedBus of(String path, BusLink link) {
            return new LinkedBus(path, link.bandwidth(), link.latencyMs(), link.jitterMs(), link.loss(), link.down());
        }

        BusLink link() {
            return new BusLink(
                    bandwidth,
                    requireNonNullElse(latencyMs, 0.0),
                    requireNonNullElse(jitterMs, 0.0),
                    requireNonNullElse(loss, 0.0),
                    requireNonNullElse(down, false));
        }
    }

    private record Trees(List<LinkedBus> buses) {}

    Simulation(RestCalls rest, Endpoint world) {
        this.rest = rest;
        this.world = world;
    }

    /** @param speed 1 is real time, 0 pauses, and 1,000 is the most */
    public CompletableFuture<Topology.World> setSpeed(double speed) {
        return edit(world.repeatable("PATCH", Map.of("speed", speed)));
    }

    /** The world's messages are numbered afresh, so the same ones fare as they did after the last time. */
    public CompletableFuture<Topology.World> setSeed(long seed) {
        return edit(world.once("PATCH", Map.of("seed", seed)));
    }

    /** Whether a publish without a size is simulated at its length in bytes. */
    public CompletableFuture<Topology.World> setSizeFromData(boolean isOn) {
        return edit(world.repeatable("PATCH", Map.of("sizeFromData", isOn)));
    }

    /** Like its siblings, it fails as {@code not-paused} unless the speed is 0. */
    public CompletableFuture<Advanced> advanceBy(double ms) {
        return advance(world.item("advance").once("POST", Map.of("ms", ms)));
    }

    /** Unlike its siblings, it is repeated on another router if one fails. */
    public CompletableFuture<Advanced> advanceTo(double ms) {
        return advance(world.item("advance").repeatable("POST", Map.of("toMs", ms)));
    }

    /** To the next arrival or drop, if there is one. */
    public CompletableFuture<Advanced> advanceToNext() {
        return advance(world.item("advance").once("POST", Map.of("toNext", true)));
    }

    /** The links of all its buses by their paths, parents first. */
    public CompletableFuture<Map<String, BusLink>> export() {
        return rest.call(world.item("topology").get(), Simulation::linksIn);
    }

    /** Creates or updates these buses, whole or not at all, and deletes none. It completes as {@link #export} does. */
    public CompletableFuture<Map<String, BusLink>> put(Map<String, BusLink> linksByPath) {
        List<LinkedBus> buses = linksByPath.entrySet().stream()
                .map(bus -> LinkedBus.of(bus.getKey(), bus.getValue()))
                .toList();
        return rest.call(world.item("topology").repeatable("PUT", new Trees(buses)), Simulation::linksIn);
    }

    private CompletableFuture<Topology.World> edit(RestCalls.Request request) {
        return rest.call(request, body -> body.read(Topology.World.class));
    }

    private CompletableFuture<Advanced> advance(RestCalls.Request request) {
        return rest.call(request, body -> body.read(Advanced.class));
    }

    private static Map<String, BusLink> linksIn(Frame body) {
        Map<String, BusLink> links = new LinkedHashMap<>();
        body.read(Trees.class).buses.forEach(bus -> links.put(bus.path, bus.link()));
        return links;
    }
}
