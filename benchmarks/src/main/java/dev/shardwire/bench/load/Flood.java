package dev.shardwire.bench.load;

import java.util.List;
import java.util.function.DoubleSupplier;

/** Sends as fast as the slowest receiver of each lane allows. Its figure is arrivals a second. */
public final class Flood implements Workload {
    private static final int TRICKLE = 32;

    private final List<Lane> lanes;
    private final int inFlight;
    private final int batch;
    private final Rate rate = new Rate(this::done);
    private boolean trickling;

    /** @param inFlight the most that one lane has under way */
    public Flood(List<Lane> lanes, int inFlight, int batch) {
        this.lanes = lanes;
        this.inFlight = inFlight;
        this.batch = Math.min(batch, inFlight);
    }

    /** For setting a scene: returns when every lane has sent this many messages and all have arrived. */
    public void sendEach(Loop loop, long total) {
        loop.await(total + " messages on each lane", () -> {
            sendUpTo(total);
            return isSettled();
        });
    }

    @Override
    public void send() {
        if (!trickling) {
            sendUpTo(Long.MAX_VALUE);
            return;
        }
        for (Lane lane : lanes) {
            if (lane.inFlight() == 0) {
                lane.send(Math.min(batch, TRICKLE));
            }
        }
    }

    @Override
    public void setTrickling(boolean trickling) {
        this.trickling = trickling;
    }

    @Override
    public long done() {
        return lanes.stream().mapToLong(Lane::arrivals).sum();
    }

    @Override
    public boolean isSettled() {
        return lanes.stream().allMatch(lane -> lane.inFlight() == 0);
    }

    @Override
    public void beginWindow() {
        rate.beginWindow();
    }

    @Override
    public DoubleSupplier endWindow() {
        return rate.endWindow();
    }

    private void sendUpTo(long total) {
        for (Lane lane : lanes) {
            for (long room = inFlight - lane.inFlight(); room >= batch && lane.sent() < total; room -= batch) {
                lane.send((int) Math.min(batch, total - lane.sent()));
            }
        }
    }
}
