package dev.shardwire.bus.simulation;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeSet;

/** The simulated messages in transit, as of one point in the log. Every replica holds the same. */
public final class Traffic {
    private final Map<String, Flight> flights = new HashMap<>();
    private final NavigableSet<Due> schedule = new TreeSet<>(Due.ORDER);
    private final Map<String, Long> busyUntilMicros = new HashMap<>();
    private long lastSerial;
    private long clockMicros;
    private long weight;

    /** Takes a new message, or a stored one with the steps that it has taken. */
    public void add(Flight flight) {
        Launch launch = flight.launch();
        flights.put(flight.id(), flight);
        lastSerial = Math.max(lastSerial, launch.serial());
        clockMicros = Math.max(clockMicros, launch.publishedMicros());
        weight += Launch.weight(launch.route(), flight.data().length);
        for (int stop = 0; stop < launch.route().stops().size(); stop++) {
            Step step = flight.at(stop);
            if (step != null) {
                note(flight, step);
            }
        }
    }

    public void apply(Progress progress) {
        Flight flight = requireNonNull(flights.get(progress.messageId()));
        for (Step step : progress.steps()) {
            Step queued = flight.at(step.stop());
            if (queued != null) {
                schedule.remove(new Due(queued.atMicros(), flight, step.stop()));
                busyUntilMicros.remove(flight.stop(step.stop()).busId(), queued.atMicros());
            }
            flight.record(step);
            note(flight, step);
        }
        if (progress.landed()) {
            flights.remove(flight.id());
            weight -= Launch.weight(flight.launch().route(), flight.data().length);
        }
    }

    private void note(Flight flight, Step step) {
        if (step.outcome() == Step.Outcome.QUEUED) {
            schedule.add(new Due(step.atMicros(), flight, step.stop()));
            busyUntilMicros.merge(flight.stop(step.stop()).busId(), step.atMicros(), Math::max);
        } else {
            clockMicros = Math.max(clockMicros, step.atMicros());
        }
    }

    public OptionalLong nextDueMicros() {
        return schedule.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(schedule.first().atMicros());
    }

    public long backlogMicros(String busId, long nowMicros) {
        return Math.max(0, busyUntilMicros(busId) - nowMicros);
    }

    public long lastDueMicros() {
        return schedule.isEmpty() ? 0 : schedule.last().atMicros();
    }

    public int size() {
        return flights.size();
    }

    long busyUntilMicros(String busId) {
        return busyUntilMicros.getOrDefault(busId, 0L);
    }

    Iterator<Due> schedule() {
        return schedule.iterator();
    }

    long lastSerial() {
        return lastSerial;
    }

    /** The time of the latest event. Nothing may be planned before it, whatever a replica's clock says. */
    long clockMicros() {
        return clockMicros;
    }

    long weight() {
        return weight;
    }
}
