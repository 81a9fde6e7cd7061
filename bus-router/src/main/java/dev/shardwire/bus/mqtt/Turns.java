package dev.shardwire.bus.mqtt;

import dev.shardwire.bus.mqtt.client.Client;
import dev.shardwire.bus.mqtt.packet.Packet;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts one connection's packets in their order, each when its {@link Client.Turn} allows. On the state loop. */
final class Turns {
    private record Waiting(Packet packet, Runnable done) {}

    private final Function<Packet, Client.Turn> turnOf;
    private final Function<Packet, CompletableFuture<?>> start;
    private final Consumer<Throwable> onFailure;
    private final Queue<Waiting> waiting = new ArrayDeque<>(0);
    private Client.Turn runningTurn = Client.Turn.ALONE;
    private int running;
    private boolean isStarting;
    private boolean isClosed;

    /** @param onFailure must close it */
    Turns(
            Function<Packet, Client.Turn> turnOf,
            Function<Packet, CompletableFuture<?>> start,
            Consumer<Throwable> onFailure) {
        this.turnOf = turnOf;
        this.start = start;
        this.onFailure = onFailure;
    }

    /** @param done runs once the packet has been answered or discarded */
    void add(Packet packet, Runnable done) {
        if (isClosed) {
            done.run();
        } else {
            waiting.add(new Waiting(packet, done));
            startWaiting();
        }
    }

    boolean isBusy() {
        return running > 0;
    }

    void close() {
        isClosed = true;
        waiting.forEach(one -> one.done.run());
        waiting.clear();
    }

    private void startWaiting() {
        if (isStarting) {
            return;
        }
        isStarting = true;
        while (!waiting.isEmpty()) {
            Client.Turn turn = turnOf.apply(waiting.element().packet);
            if (running > 0 && (turn != runningTurn || turn == Client.Turn.ALONE)) {
                break;
            }
            runningTurn = turn;
            running++;
            begin(waiting.remove());
        }
        isStarting = false;
    }

    private void begin(Waiting next) {
        Runnable done = next.done;
        try {
            start.apply(next.packet).whenComplete((answered, failure) -> finish(done, failure));
        } catch (RuntimeException failure) {
            finish(done, failure);
        }
    }

    private void finish(Runnable done, @Nullable Throwable failure) {
        done.run();
        running--;
        if (failure != null) {
            onFailure.accept(failure);
        }
        startWaiting();
    }
}
