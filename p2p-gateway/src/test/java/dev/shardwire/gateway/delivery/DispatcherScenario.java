package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.memory.MemoryBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A dispatcher in a small world, for tests to extend. */
abstract class DispatcherScenario {
    static final int MIB = 1 << 20;
    static final int GROUP_BYTES_PER_SECOND = 128 * 1024;
    static final Rate UNLIMITED = new Rate(0, 0, 0);
    static final StructureLayer LAYER = new StructureLayer(Limits.DEFAULT);

    World world = new World();

    Transfer send(int bytes, Rate rate) {
        return send("alice", bytes, null, rate);
    }

    Transfer send(String sender, int bytes, String key, Rate rate) {
        return send(envelope(sender, "bob", key, false), bytes, rate);
    }

    Transfer send(Envelope envelope, int bytes, Rate rate) {
        return send(envelope, bytes, rate, Long.MAX_VALUE);
    }

    Transfer send(Envelope envelope, int bytes, Rate rate, long latestStamp) {
        Contents contents = new Contents.AsPackets(new Serialized(new byte[bytes]).cut(Contents.NO_PACKET_ID), LAYER);
        return world.dispatcher.send(envelope, contents, rate, latestStamp);
    }

    Transfer sendToGuild(String sender, RawJson data, boolean fromAdmin) {
        Contents contents = Contents.of(new Structure("NOTE", data), LAYER);
        return world.dispatcher.send(envelope(sender, "/guild", null, fromAdmin), contents, UNLIMITED, Long.MAX_VALUE);
    }

    static Envelope envelope(String sender, String target, String key, boolean fromAdmin) {
        return new Envelope(
                sender, target, Priority.BULK, Interface.NETWORK, key, null, new Rights(fromAdmin, null, null));
    }

    /** Two other gateways, one target, and a view of it that lags. */
    static final class World implements Directory, Dispatcher.Listener {
        final Remote first = new Remote();
        final Remote second = new Remote();
        final Queue<Runnable> lookUps = new ArrayDeque<>();
        final List<String> arrived = new ArrayList<>();
        final List<String> failures = new ArrayList<>();
        final List<Sequence> sequences = new ArrayList<>();
        final List<Stamp> stamps = new ArrayList<>();
        long now;
        final StampClock clock = new StampClock(() -> now / 1000);
        final MemoryBudget budget = new MemoryBudget(0, pool -> {});
        final Pools pools =
                new Pools(budget.pool("queued", 48 * MIB), budget.pool("routing", 32 * MIB), null, null, null);
        final Senders senders =
                new Senders(new Rate(GROUP_BYTES_PER_SECOND, GROUP_BYTES_PER_SECOND, 0), () -> now, clock);
        final Queues queues = new Queues(pools.queued(), 8 * MIB, () -> now);
        final Dispatcher dispatcher = new Dispatcher(
                "g",
                senders,
                queues,
                new RecentTransfers(Dispatcher.KEY_MEMORY, 100, () -> now),
                this,
                pools.routing(),
                this);
        private Remote truth;
        private Remote view;

        void moveTo(Remote gateway) {
            truth = gateway;
        }

        void learn() {
            view = truth;
        }

        void step(int which) {
            if (which == 3) {
                now += 1_000_000_000;
                clock.nowMicros();
                dispatcher.tick();
                return;
            }
            Runnable next =
                    List.of(first.inFlight, second.inFlight, lookUps).get(which).poll();
            if (next != null) {
                next.run();
            }
        }

        void settle() {
            IntStream.range(0, 400).forEach(i -> step(i % 4));
        }

        @Override
        public void delivered(int packetCount) {}

        @Override
        public void failed(String id, Refusal refusal) {
            failures.add(id);
        }

        @Override
        public Destination find(String target) {
            return view;
        }

        @Override
        public CompletableFuture<Optional<Destination>> lookUp(String target) {
            CompletableFuture<Optional<Destination>> answer = new CompletableFuture<>();
            lookUps.add(() -> answer.complete(Optional.ofNullable(truth)));
            return answer;
        }

        @Override
        public Destination nowhere() {
            return (message, outcome) -> outcome.accept(Outcome.peerOffline("bob"));
        }

        final class Remote implements Destination {
            final Queue<Runnable> inFlight = new ArrayDeque<>();

            @Override
            public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
                inFlight.add(() -> {
                    boolean here = equals(truth);
                    if (here) {
                        arrived.add(message.id());
                        stamps.add(message.stamp());
                        sequences.add(message.envelope().sequence());
                    }
                    outcome.accept(here ? new Outcome.Delivered(message.id()) : new Outcome.NotHere());
                });
            }
        }
    }
}
