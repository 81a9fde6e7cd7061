package dev.shardwire.bench.bus;

import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.load.Workload;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Fills a paused world with messages, advances it past their last arrival, and starts again. Its figure is arrivals a second. */
final class Stepping implements Workload {
    private static final int MESSAGES_A_STEP = 500;

    private final Lane messages;
    private final Tally acknowledged;
    private final Lane advances;
    private final Flood arrivals;

    Stepping(Lane messages, Tally acknowledged, Lane advances) {
        this.messages = messages;
        this.acknowledged = acknowledged;
        this.advances = advances;
        arrivals = new Flood(List.of(messages), MESSAGES_A_STEP, MESSAGES_A_STEP);
    }

    @Override
    public void send() {
        if (isSettled()) {
            messages.send(MESSAGES_A_STEP);
        }
    }

    @Override
    public long done() {
        return arrivals.done();
    }

    /** It also advances the clock once a step's messages are scheduled, as they would otherwise never arrive. */
    @Override
    public boolean isSettled() {
        if (acknowledged.count() > advances.sent() * MESSAGES_A_STEP && acknowledged.count() == messages.sent()) {
            advances.send(1);
        }
        return messages.inFlight() == 0 && advances.inFlight() == 0;
    }

    @Override
    public void beginWindow() {
        arrivals.beginWindow();
    }

    @Override
    public DoubleSupplier endWindow() {
        return arrivals.endWindow();
    }

    @Override
    public void setTrickling(boolean trickling) {
        // Every step has its lull.
    }
}
