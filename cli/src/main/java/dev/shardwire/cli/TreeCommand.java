package dev.shardwire.cli;

import static dev.shardwire.cli.Printable.number;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Topology;
import dev.shardwire.bus.client.Topology.Bus;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tree",
        description = "Draw the buses, or create one.",
        footer = {"  shardwire tree", "  shardwire tree /ship", "  shardwire tree /ship/bridge --create --world trial"})
final class TreeCommand implements Action {
    private static final List<String> COLUMNS = List.of("BUS", "WORLD", "BACKLOG", "LINK");

    /** The key of the buses whose parent is not listed. */
    private static final String TOP = "";

    @Parameters(arity = "0..1", paramLabel = "BUS", description = "Only this bus and those below it.")
    @Nullable
    String bus;

    @Option(names = "--world", paramLabel = "NAME", description = "Only this world's buses, or a new root's world.")
    @Nullable
    String world;

    @Option(names = "--create", description = "First create BUS and its missing ancestors.")
    boolean create;

    @Override
    public void run(Invocation invocation) {
        if (create && bus == null) {
            throw Failure.usage("--create needs a path, as in: shardwire tree /ship/bridge --create");
        }
        Remote remote = invocation.reach(Service.BUS, create ? "bus:admin" : "bus:subscribe");
        try (BusClient client = remote.bus()) {
            Topology topology = client.topology();
            if (create && bus != null) {
                remote.await(topology.create(bus, world, null));
            }
            String only =
                    world == null ? null : remote.await(topology.world(world)).name();
            Map<Bus, String> drawn = draw(remote.await(topology.buses(bus, null)).stream()
                    .filter(found -> only == null || found.world().equals(only))
                    .toList());
            new Listing<Bus>(invocation, COLUMNS, found -> row(found, drawn.getOrDefault(found, "")))
                    .print(List.copyOf(drawn.keySet()), ifEmpty());
        }
    }

    private String ifEmpty() {
        if (world == null) {
            return "There is no bus. shardwire tree PATH --create makes one.";
        }
        return "The world " + Refusal.quote(world) + " has no bus" + (bus == null ? "" : " " + Refusal.quote(bus))
                + ".";
    }

    /** Each bus with its branch, in the order of the drawing. */
    static Map<Bus, String> draw(List<Bus> buses) {
        Set<String> ids = buses.stream().map(Bus::id).collect(toSet());
        Map<String, List<Bus>> children = buses.stream()
                .sorted(Comparator.comparing(Bus::path))
                .collect(groupingBy(bus -> bus.parent() != null && ids.contains(bus.parent()) ? bus.parent() : TOP));
        Map<Bus, String> drawn = new LinkedHashMap<>();
        for (Bus top : children.getOrDefault(TOP, List.of())) {
            drawn.put(top, top.path());
            drawBelow(top, "", children, drawn);
        }
        return drawn;
    }

    private static void drawBelow(Bus parent, String indent, Map<String, List<Bus>> children, Map<Bus, String> drawn) {
        List<Bus> below = children.getOrDefault(parent.id(), List.of());
        for (int i = 0; i < below.size(); i++) {
            boolean isLast = i == below.size() - 1;
            drawn.put(
                    below.get(i),
                    indent + (isLast ? "└─ " : "├─ ") + below.get(i).name());
            drawBelow(below.get(i), indent + (isLast ? "   " : "│  "), children, drawn);
        }
    }

    private static List<String> row(Bus bus, String branch) {
        List<String> link = new ArrayList<>();
        if (bus.down()) {
            link.add("down");
        }
        if (bus.bandwidth() != null) {
            link.add("bandwidth=" + number(bus.bandwidth()));
        }
        if (bus.latencyMs() > 0) {
            link.add("latency=" + number(bus.latencyMs()) + "ms");
        }
        if (bus.jitterMs() > 0) {
            link.add("jitter=" + number(bus.jitterMs()) + "ms");
        }
        if (bus.loss() > 0) {
            link.add("loss=" + number(bus.loss()));
        }
        return List.of(branch, bus.world(), bus.backlogMs() == 0 ? "" : bus.backlogMs() + "ms", String.join(",", link));
    }
}
