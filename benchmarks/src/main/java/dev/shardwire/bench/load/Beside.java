package dev.shardwire.bench.load;

import java.util.function.DoubleSupplier;

/** Measures one workload while another keeps the server busy. */
public record Beside(Workload measured, Workload busy) implements Workload {
    @Override
    public void send() {
        busy.send();
        measured.send();
    }

    @Override
    public long done() {
        return measured.done();
    }

    @Override
    public boolean isSettled() {
        return busy.isSettled() && measured.isSettled();
    }

    @Override
    public void beginWindow() {
        measured.beginWindow();
    }

    @Override
    public DoubleSupplier endWindow() {
        return measured.endWindow();
    }

    @Override
    public void setTrickling(boolean trickling) {
        measured.setTrickling(trickling);
    }
}
