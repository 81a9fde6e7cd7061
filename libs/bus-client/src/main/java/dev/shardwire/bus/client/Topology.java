package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.RestCalls;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads and changes buses, each named by its path or id. A call fails with the router's {@link Refusal}. Calls run side by
 * side, so wait for one before you make another that depends on it.
 */
public final class Topology {
    private static final Endpoint BUSES = new Endpoint("/v1/buses");
    private static final Endpoint ATTACH = new Endpoint("/v1/attach");
    private static final Endpoint DETACH = new Endpoint("/v1/detach");
    private static final Endpoint ROUTES = new Endpoint("/v1/routes");
    private static final Endpoint WORLDS = new Endpoint("/v1/worlds");

    private final RestCalls rest;

    /**
     * @param id stays the same when the bus moves
     * @param parent its id, or null for a root
     * @param bandwidth in size units a second, or null for no limit
     * @param backlogMs how long a simulated message would wait here
     */
    public record Bus(
            String id,
            String name,
            String path,
            String world,
            @Nullable String parent,
            @Nullable Double bandwidth,
            double latencyMs,
            double jitterMs,
            double loss,
            boolean down,
            long backlogMs) {
        public BusLink link() {
            return new BusLink(bandwidth, latencyMs, jitterMs, loss, down);
        }
    }

    /** Both buses, as they are now. */
    public record Attached(Bus parent, Bus child) {}

    /** @param direction {@code up} or {@code down} */
    public record Hop(String from, String to, String direction, double arrivesInMs) {}

    /**
     * @param buses how many it has that the token may see
     * @param nextMs when a simulated message next arrives or is dropped, or null if none is in transit
     */
    public record World(
            String name,
            int partition,
            int buses,
            double speed,
            long seed,
            boolean sizeFromData,
            double nowMs,
            @Nullable Double nextMs) {}

    private record NewBus(
            String path, @Nullable String world, @Nullable Double bandwidth) {}

    private record Buses(List<Bus> buses) {}

    private record Hops(List<Hop> hops) {}

    private record Worlds(List<World> worlds) {}

    Topology(RestCalls rest) {
        this.rest = rest;
    }

    /** Creates a bus and its missing ancestors. One that exists stays as it is. */
    public CompletableFuture<Bus> create(String path) {
        return create(path, null, null);
    }

    /** @param world for a new root, or null for {@code default} */
    public CompletableFuture<Bus> create(String path, @Nullable String world, @Nullable Double bandwidth) {
        return call(BUSES.repeatable("POST", new NewBus(path, world, bandwidth)), Bus.class);
    }

    public CompletableFuture<Bus> bus(String bus) {
        return call(BUSES.item(bus).get(), Bus.class);
    }

    /** All that the token may see, parents first. */
    public CompletableFuture<List<Bus>> buses() {
        return buses(null, null);
    }

    /** A bus and those below it, parents first. */
    public CompletableFuture<List<Bus>> buses(String under) {
        return buses(under, null);
    }

    public CompletableFuture<List<Bus>> buses(@Nullable String under, @Nullable Integer limit) {
        return rest.call(BUSES.with("under", under).with("limit", limit).get(), body -> body.read(Buses.class).buses);
    }

    public CompletableFuture<Bus> rename(String bus, String name) {
        return call(BUSES.item(bus).once("PATCH", Map.of("name", name)), Bus.class);
    }

    /** @param bandwidth in size units a second, or null for no limit */
    public CompletableFuture<Bus> setBandwidth(String bus, @Nullable Double bandwidth) {
        Object value = bandwidth == null ? RawJson.NULL : bandwidth;
        return call(BUSES.item(bus).once("PATCH", Map.of("bandwidth", value)), Bus.class);
    }

    public CompletableFuture<Bus> setLink(String bus, BusLink link) {
        return call(BUSES.item(bus).once("PATCH", link.fields()), Bus.class);
    }

    /** Fails as {@code has-children} if it has any. */
    public CompletableFuture<Void> delete(String bus) {
        return rest.call(BUSES.item(bus).delete());
    }

    /** Deletes a bus and all those below it. */
    public CompletableFuture<Void> deleteTree(String bus) {
        return rest.call(BUSES.item(bus).with("recursive", true).delete());
    }

    /** Joins two trees, and lets the router choose which bus becomes the child. */
    public CompletableFuture<Attached> attach(String a, String b) {
        return call(ATTACH.once("POST", Map.of("a", a, "b", b)), Attached.class);
    }

    public CompletableFuture<Attached> attachChild(String parent, String child) {
        return call(ATTACH.once("POST", Map.of("parent", parent, "child", child)), Attached.class);
    }

    /** Makes a bus a root. */
    public CompletableFuture<Bus> detach(String bus) {
        return call(DETACH.once("POST", Map.of("bus", bus)), Bus.class);
    }

    /** Makes a bus a root with another name, as when its own is taken. */
    public CompletableFuture<Bus> detach(String bus, String name) {
        return call(DETACH.once("POST", Map.of("bus", bus, "name", name)), Bus.class);
    }

    /** Where a message from this bus would go. */
    public CompletableFuture<List<Hop>> route(String from) {
        return route(from, 0, null);
    }

    /** Where a message of this size would go, and when it would arrive on idle buses. */
    public CompletableFuture<List<Hop>> route(String from, double size, @Nullable String within) {
        Endpoint route = ROUTES.with("from", from).with("size", size).with("within", within);
        return rest.call(route.get(), body -> body.read(Hops.class).hops);
    }

    /** By name. */
    public CompletableFuture<List<World>> worlds() {
        return rest.call(WORLDS.get(), body -> body.read(Worlds.class).worlds);
    }

    public CompletableFuture<World> world(String name) {
        return call(WORLDS.item(name).get(), World.class);
    }

    public Simulation simulation(String world) {
        return new Simulation(rest, WORLDS.item(world));
    }

    private <T> CompletableFuture<T> call(RestCalls.Request request, Class<T> answer) {
        return rest.call(request, body -> body.read(answer));
    }
}
