package dev.shardwire.cli;

import static dev.shardwire.cli.Printable.number;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Simulation;
import dev.shardwire.bus.client.Topology.World;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "world",
        description = "List the worlds, or pause, step and hurry one.",
        subcommands = {
            WorldCommand.All.class,
            WorldCommand.Pause.class,
            WorldCommand.Resume.class,
            WorldCommand.Speed.class,
            WorldCommand.Step.class,
            WorldCommand.Seed.class
        },
        footer = {
            "  shardwire world",
            "  shardwire world pause trial",
            "  shardwire world step trial 250ms",
            "  shardwire world speed trial 10"
        })
final class WorldCommand implements Action {
    private static final List<String> COLUMNS =
            List.of("WORLD", "BUSES", "SPEED", "NOW_MS", "NEXT_MS", "SEED", "PARTITION");

    @Parameters(arity = "0..1", paramLabel = "WORLD", description = "Show only this one.")
    @Nullable
    String name;

    @Override
    public void run(Invocation invocation) {
        Remote remote = invocation.reach(Service.BUS, "bus:subscribe");
        try (BusClient client = remote.bus()) {
            if (name == null) {
                new Listing<>(invocation, COLUMNS, WorldCommand::row)
                        .print(remote.await(client.topology().worlds()), "There is no world, as there is no bus.");
            } else {
                invocation.show(remote.await(client.topology().world(name)), COLUMNS, WorldCommand::row);
            }
        }
    }

    private static List<String> row(World world) {
        return List.of(
                world.name(),
                "" + world.buses(),
                world.speed() == 0 ? "paused" : number(world.speed()),
                number(world.nowMs()),
                world.nextMs() == null ? "" : number(world.nextMs()),
                "" + world.seed(),
                "" + world.partition());
    }

    @Command(name = "list", aliases = "ls", description = "List the worlds.", footer = "  shardwire world list --json")
    static final class All implements Action {
        @Override
        public void run(Invocation invocation) {
            new WorldCommand().run(invocation);
        }
    }

    abstract static class Edit implements Action {
        @Parameters(index = "0", paramLabel = "WORLD", description = "Its name.")
        String name = "";

        void set(Invocation invocation, Function<Simulation, CompletableFuture<World>> change) {
            Remote remote = invocation.reach(Service.BUS, "bus:admin");
            try (BusClient client = remote.bus()) {
                World world = remote.await(change.apply(client.topology().simulation(name)));
                invocation.show(world, COLUMNS, WorldCommand::row);
            }
        }
    }

    @Command(name = "pause", description = "Stop a world's clock.", footer = "  shardwire world pause trial")
    static final class Pause extends Edit {
        @Override
        public void run(Invocation invocation) {
            set(invocation, world -> world.setSpeed(0));
        }
    }

    @Command(
            name = "resume",
            description = "Run a world's clock at the speed 1.",
            footer = "  shardwire world resume trial")
    static final class Resume extends Edit {
        @Override
        public void run(Invocation invocation) {
            set(invocation, world -> world.setSpeed(1));
        }
    }

    @Command(
            name = "speed",
            description = "Set how fast a world's clock runs.",
            footer = "  shardwire world speed trial 0.5")
    static final class Speed extends Edit {
        @Parameters(index = "1", paramLabel = "SPEED", description = "1 is real time, 0 pauses, and 1000 is the most.")
        double speed;

        @Override
        public void run(Invocation invocation) {
            set(invocation, world -> world.setSpeed(speed));
        }
    }

    @Command(
            name = "seed",
            description = "Set the seed of a world's jitter and loss.",
            footer = "  shardwire world seed trial 42")
    static final class Seed extends Edit {
        @Parameters(index = "1", paramLabel = "SEED", description = "A whole number.")
        long seed;

        @Override
        public void run(Invocation invocation) {
            set(invocation, world -> world.setSeed(seed));
        }
    }

    @Command(
            name = "step",
            description = "Advance a paused world, by default to its next arrival or drop.",
            footer = "  shardwire world step trial 250ms")
    static final class Step extends Edit {
        @Parameters(index = "1", arity = "0..1", paramLabel = "TIME", description = "By so much, such as 250ms or 2s.")
        @Nullable
        Duration time;

        @Option(names = "--to", paramLabel = "MS", description = "To this reading of its clock. It is safe to repeat.")
        @Nullable
        Double toMs;

        @Override
        public void run(Invocation invocation) {
            if (time != null && toMs != null) {
                throw Failure.usage("Give TIME or --to, not both.");
            }
            Remote remote = invocation.reach(Service.BUS, "bus:admin");
            try (BusClient client = remote.bus()) {
                boolean staysPut = time == null
                        && toMs == null
                        && remote.await(client.topology().world(name)).nextMs() == null;
                invocation.show(
                        remote.await(advance(client.topology().simulation(name))),
                        List.of("WORLD", "NOW_MS", "CURSOR"),
                        step -> List.of(name, number(step.nowMs()), step.cursor()));
                if (staysPut) {
                    invocation.terminal.note("Nothing is in transit, so the clock has not moved.");
                }
            }
        }

        private CompletableFuture<Simulation.Advanced> advance(Simulation world) {
            if (time != null) {
                return world.advanceBy(time.toNanos() / 1e6);
            }
            return toMs == null ? world.advanceToNext() : world.advanceTo(toMs);
        }
    }
}
