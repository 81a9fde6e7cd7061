package dev.shardwire.gateway.simulation;

import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.routing.HomeLanes;
import dev.shardwire.gateway.routing.SocketStamps;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** One peer's socket, from both ends. */
final class Connection {
    private final World world;
    private final String peer;
    private final boolean hosted;
    private final Wire up;
    private final Wire down;
    private final Queue<Runnable> held = new ArrayDeque<>();
    private final List<CompletableFuture<Object>> unanswered = new ArrayList<>();
    private final SocketStamps stamps;
    private final HomeLanes lanes;
    private boolean checking;
    private boolean openAtGateway = true;
    private boolean openAtClient = true;

    final GatewayProcess gateway;

    /** Call it on the gateway, as the socket becomes ready. */
    Connection(World world, GatewayProcess gateway, String peer, boolean hosted) {
        this.world = world;
        this.gateway = gateway;
        this.peer = peer;
        this.hosted = hosted;
        up = gateway.newWire();
        down = new Wire(world.time);
        stamps = new SocketStamps(gateway.clock);
        lanes = new HomeLanes(() -> this.hosted ? gateway.homeOf(peer) : Optional.empty());
        gateway.addSocket(peer, this::write);
    }

    /** Fails as {@code unavailable} if the client leaves before the answer has come. */
    CompletableFuture<Object> send(Envelope envelope, RawJson data) {
        CompletableFuture<Object> answer = new CompletableFuture<>();
        unanswered.add(answer);
        up.carry(() -> stamp(latest -> lanes.add(
                envelope.stream(),
                (home, onEnd) -> gateway.send(home, envelope, data, latest, true)
                        .whenComplete((status, failure) -> {
                            down.carry(() -> World.complete(answer, status, failure));
                            onEnd.run();
                        }))));
        return answer;
    }

    /** The client gives the socket up. */
    void leave() {
        openAtClient = false;
        up.carry(this::close);
        List<CompletableFuture<Object>> lost = List.copyOf(unanswered);
        unanswered.clear();
        lost.forEach(answer -> answer.completeExceptionally(Refusal.unavailable("The socket closed.")));
    }

    void supersede() {
        stamps.onSuperseded();
        close();
    }

    private void close() {
        if (openAtGateway) {
            openAtGateway = false;
            inOrder(() -> {
                world.closed(peer, this);
            });
        }
    }

    private void stamp(LongConsumer send) {
        inOrder(() -> {
            if (stamps.needsCheck()) {
                checking = true;
                stampAfterCheck(send);
            } else {
                send.accept(stamps.next());
            }
        });
    }

    private void stampAfterCheck(LongConsumer send) {
        gateway.after(SocketStamps.CHECK_MICROS, () -> {
            if (stamps.endCheck(openAtGateway)) {
                checking = false;
                send.accept(stamps.next());
                inOrder(() -> {});
            } else {
                stampAfterCheck(send);
            }
        });
    }

    private void inOrder(Runnable step) {
        held.add(step);
        while (!checking && !held.isEmpty()) {
            held.remove().run();
        }
    }

    private void write(PeerMessage message, Consumer<Outcome> outcome) {
        if (!openAtGateway) {
            outcome.accept(new Outcome.NotHere());
        } else if (world.hasFaults && world.time.oneIn(30)) {
            outcome.accept(Outcome.noHandler(peer, "NOTE"));
        } else {
            world.written(message);
            down.carry(() -> {
                if (openAtClient) {
                    world.arrived(message);
                }
            });
            gateway.after(Timeline.MILLI, () -> outcome.accept(new Outcome.Delivered(message.id())));
        }
    }
}
