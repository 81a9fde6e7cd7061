package dev.shardwire.bus.simulation;

import dev.shardwire.bus.routing.Route;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A simulated message and how far it has come. */
public final class SimulatedMessage {
    private final String id;
    private final SimulatedPublish publish;
    private final byte[] data;
    private final @Nullable Step[] latest;
    private final int[] firstOnward;
    private final int[] nextSibling;
    private int queued;

    public SimulatedMessage(String id, SimulatedPublish publish, byte[] data) {
        this.id = id;
        this.publish = publish;
        this.data = data;
        List<Route.Stop> stops = publish.route().stops();
        latest = new Step[stops.size()];
        firstOnward = new int[stops.size()];
        nextSibling = new int[stops.size()];
        for (int stop = stops.size() - 1; stop > 0; stop--) {
            int from = stops.get(stop).from();
            nextSibling[stop] = firstOnward[from];
            firstOnward[from] = stop;
        }
        record(publish.first());
    }

    public String id() {
        return id;
    }

    public SimulatedPublish publish() {
        return publish;
    }

    public byte[] data() {
        return data;
    }

    /** The last thing that happened at a stop, or null if the message has not come that far. */
    public @Nullable Step at(int stop) {
        return latest[stop];
    }

    public void record(Step step) {
        queued += step.outcome() == Step.Outcome.QUEUED ? 1 : 0;
        queued -= latest[step.stop()] != null ? 1 : 0;
        latest[step.stop()] = step;
    }

    /** On how many buses it is waiting or being carried; with none, it has landed. */
    int queued() {
        return queued;
    }

    /** About what it takes in memory. */
    long weight() {
        return data.length
                + publish.attributes().chars()
                + SimulatedPublish.weight(publish.route().stops().stream().map(Route.Stop::path));
    }

    Route.Stop stop(int stop) {
        return publish.route().stops().get(stop);
    }

    List<Integer> onwardFrom(int stop) {
        List<Integer> onward = new ArrayList<>();
        for (int next = firstOnward[stop]; next != 0; next = nextSibling[next]) {
            onward.add(next);
        }
        return onward;
    }
}
