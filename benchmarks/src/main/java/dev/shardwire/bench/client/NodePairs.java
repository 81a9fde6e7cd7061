package dev.shardwire.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.shardwire.bench.load.Connection;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Rate;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Workload;
import dev.shardwire.bench.measure.Processes;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** The process of {@code node/main.js}, which sends and checks by itself. It is told how many values to keep in flight. */
final class NodePairs implements Workload, AutoCloseable {
    private static final String READY = "Ready with ";

    private final Rate rate = new Rate(this::done);
    private final Loop loop;
    private final int fullLimit;
    private final Child node;
    private final Control control;
    private int limit;

    /** @param side the name of its module, the senders' URL and the receivers' */
    NodePairs(Loop loop, int inFlight, List<String> side) {
        this.loop = loop;
        fullLimit = inFlight;
        int port = Ports.free();
        var command = new ProcessBuilder("node", "node/main.js", "" + port, "" + writeProfiles());
        command.command().addAll(side);
        node = Processes.start("node", command, child -> child.log().contains(READY));
        control = new Control(loop, port);
    }

    long pid() {
        return node.pid();
    }

    List<String> versions() {
        return List.of(Processes.find(READY + "(.*)", node.log()).split(", ", -1));
    }

    @Override
    public void send() {
        if (limit == 0) {
            setLimit(fullLimit);
        }
    }

    @Override
    public void setTrickling(boolean trickling) {
        setLimit(trickling ? 1 : fullLimit);
    }

    @Override
    public void stop() {
        setLimit(0);
    }

    @Override
    public long done() {
        ask();
        return control.done;
    }

    @Override
    public boolean isSettled() {
        ask();
        return control.inFlight == 0;
    }

    @Override
    public void beginWindow() {
        rate.beginWindow();
    }

    @Override
    public DoubleSupplier endWindow() {
        return rate.endWindow();
    }

    @Override
    public void close() {
        node.close();
    }

    private void setLimit(int values) {
        limit = values;
        ask();
    }

    private void ask() {
        control.tell(limit);
        loop.await("Node's counts", () -> control.answered);
    }

    private static Path writeProfiles() {
        Payloads profiles = Payloads.profiles();
        String json = IntStream.range(0, profiles.count())
                .mapToObj(number -> new String(profiles.bytes(number), UTF_8))
                .collect(joining(",", "[", "]"));
        try {
            return Files.writeString(Path.of("target", "profiles.json"), json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A line with the limit is answered by one with two counts. Any other line tells of a failure. */
    private static final class Control extends Connection {
        boolean answered;
        long done;
        long inFlight;

        Control(Loop loop, int port) {
            super(loop, port);
        }

        void tell(int limit) {
            answered = false;
            out.addDecimal(limit).addByte('\n');
            flush();
        }

        @Override
        protected int decode(byte[] bytes, int from, int to) {
            int end = Scan.indexOf(bytes, from, to, '\n');
            if (end < 0) {
                return from;
            }
            if (!Character.isDigit(bytes[from])) {
                throw Scan.unexpected("Node", bytes, from, end);
            }
            done = Scan.decimal(bytes, from, end);
            inFlight = Scan.decimal(bytes, Scan.indexOf(bytes, from, end, ' ') + 1, end);
            answered = true;
            return end + 1;
        }
    }
}
