package dev.shardwire.gateway.delivery;

import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Transfers by name: every running one, and finished ones for a while. Past the cap, the oldest of those goes. */
public final class RecentTransfers {
    private record Finished(Transfer transfer, long atNanos) {}

    private final Map<String, Transfer> running = new HashMap<>();
    private final Map<String, Finished> finished = new LinkedHashMap<>();
    private final Duration keptFor;
    private final int maxFinished;
    private final LongSupplier nanoClock;

    public RecentTransfers(Duration keptFor, int maxFinished, LongSupplier nanoClock) {
        this.keptFor = keptFor;
        this.maxFinished = maxFinished;
        this.nanoClock = nanoClock;
    }

    public void put(String name, Transfer transfer) {
        finished.remove(name);
        running.put(name, transfer);
        transfer.outcome().whenComplete((status, failure) -> {
            if (running.remove(name, transfer)) {
                finished.put(name, new Finished(transfer.remains(), nanoClock.getAsLong()));
                trim();
            }
        });
    }

    public @Nullable Transfer get(String name) {
        trim();
        Finished old = finished.get(name);
        return old == null ? running.get(name) : old.transfer;
    }

    private void trim() {
        long now = nanoClock.getAsLong();
        Iterator<Finished> oldestFirst = finished.values().iterator();
        while (oldestFirst.hasNext()) {
            if (now - oldestFirst.next().atNanos < keptFor.toNanos() && finished.size() <= maxFinished) {
                return;
            }
            oldestFirst.remove();
        }
    }
}
