package dev.shardwire.gateway.simulation;

import static dev.shardwire.gateway.simulation.Timeline.MILLI;
import static dev.shardwire.gateway.simulation.Timeline.SECOND;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A peer that sends 1, 2, 3 and so on to one target, in one of the ways that the gateway offers. */
final class Player {
    enum Style {
        /** One request at a time, through any gateway, repeated under its key after a 503. */
        POSTS,
        /** Many at a time on a socket, and never again. */
        SENDS_ONCE,
        /** Many at a time on a socket, numbered and repeated as the JavaScript client does. */
        NUMBERS,
        LISTENS
    }

    private static final int MAX_ATTEMPTS = 20;

    private static final class Unanswered {
        final int number;
        int attempts;
        boolean inFlight;

        Unanswered(int number) {
            this.number = number;
        }
    }

    final String id;
    final Style style;
    final Set<Integer> toldDelivered = new HashSet<>();
    final Set<Integer> toldRefused = new HashSet<>();
    int sent;

    private final World world;
    private final Timeline time;
    private final String target;
    final boolean hosted;
    private final List<Unanswered> lane = new ArrayList<>();
    private Connection connection;
    private boolean paused;

    Player(World world, String id, Style style, String target, boolean hosted) {
        this.world = world;
        this.id = id;
        this.style = style;
        this.target = target;
        this.hosted = hosted;
        time = world.time;
    }

    void start() {
        if (style == Style.POSTS) {
            post(++sent, 1);
        } else {
            logIn();
            act();
        }
    }

    boolean isSettled() {
        return lane.isEmpty();
    }

    void move() {
        if (connection != null) {
            Connection left = connection;
            connection = null;
            paused = true;
            left.leave();
            time.after(time.between(150 * MILLI, SECOND), this::logIn);
        }
    }

    private void logIn() {
        connection = world.logIn(id, hosted);
    }

    private void act() {
        if (connection != null && !connection.gateway.isRunning() && time.oneIn(10)) {
            move();
        }
        if (style != Style.LISTENS && world.isBusy() && connection != null) {
            lane.add(new Unanswered(++sent));
            if (!paused || style == Style.SENDS_ONCE) {
                transmit(lane.size() - 1);
            }
        }
        if (paused && connection != null && !lane.isEmpty() && lane.stream().noneMatch(item -> item.inFlight)) {
            transmit(0);
        }
        time.after(time.between(0, 600 * MILLI), this::act);
    }

    private void transmit(int index) {
        Unanswered item = lane.get(index);
        boolean isScout = paused && style == Style.NUMBERS;
        Sequence sequence = style == Style.NUMBERS
                ? new Sequence(id, item.number, index == 0 ? 0 : lane.get(index - 1).number)
                : null;
        item.inFlight = true;
        item.attempts++;
        connection
                .send(envelope(null, sequence), data(item.number))
                .<Void>handle((status, failure) -> {
                    item.inFlight = false;
                    if (style == Style.NUMBERS && isWorthRepeating(failure) && item.attempts < MAX_ATTEMPTS) {
                        paused = true;
                        return null;
                    }
                    lane.remove(item);
                    note(item.number, failure, item.attempts);
                    if (isScout && failure == null) {
                        paused = false;
                        IntStream.range(0, lane.size()).forEach(this::transmit);
                    }
                    return null;
                })
                .exceptionally(World::broken);
    }

    private void post(int number, int attempt) {
        GatewayProcess entry = world.anyRunningGateway();
        boolean waits = !time.oneIn(3);
        entry.send(entry.homeOf(id), envelope("k" + number, null), data(number), entry.clock.limit(), waits)
                .whenComplete((status, failure) -> time.after(time.between(MILLI, 300 * MILLI), () -> {
                    if (isWorthRepeating(failure) && attempt < MAX_ATTEMPTS && time.oneIn(2)) {
                        post(number, attempt + 1);
                        return;
                    }
                    if (waits) {
                        note(number, failure, attempt);
                    }
                    if (world.isBusy()) {
                        post(++sent, 1);
                    }
                }));
    }

    private void note(int number, Throwable failure, int attempts) {
        if (failure == null) {
            toldDelivered.add(number);
        } else if (attempts == 1 && !Outcome.failed(failure).mayHaveArrived()) {
            toldRefused.add(number);
        }
    }

    private static boolean isWorthRepeating(Throwable failure) {
        Refusal refusal = failure == null ? null : Outcome.failed(failure).refusal();
        return refusal != null && (refusal.isUnavailable() || refusal.code().equals(Outcome.OUT_OF_SEQUENCE));
    }

    private Envelope envelope(String key, Sequence sequence) {
        return new Envelope(id, target, Priority.BULK, Interface.NETWORK, key, sequence, Rights.PLAYER);
    }

    /** Every fifth is large enough to wait in the throttle. */
    private static RawJson data(int number) {
        return RawJson.of(List.of(number, "x".repeat(number % 5 == 0 ? 4_000 : 10)));
    }
}
