package dev.shardwire.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.api.MessageJson;
import dev.shardwire.bus.delivery.Outlet;
import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.delivery.Subscriber;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frames;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A subscriber that records what it gets, and takes only as many messages as the test lets it. */
final class Reader implements Outlet {
    /** @param what a message's id, {@code gap}, or the code that ended the subscription */
    record Heard(String sub, String what, String bus, String topic, String cursor, long atMillis) {}

    private final Scenario scenario;
    private final Subscriber subscriber;
    private final List<Heard> heard = new ArrayList<>();
    private final Map<String, Cursor> freshCursors = new HashMap<>();
    private final ReaderMemory memory;
    private final List<Runnable> unwrittenRuns = new ArrayList<>();
    private boolean stalled;
    private long room = Long.MAX_VALUE;
    private Runnable resume;

    Reader(Scenario scenario) {
        this(scenario, null);
    }

    Reader(Scenario scenario, String subject) {
        this.scenario = scenario;
        memory = scenario.dispatcher().memoryFor(subject);
        subscriber = new Subscriber(scenario.dispatcher(), this, Grant.EVERYTHING);
    }

    Reader subscribe(String sub, String bus, String pattern) {
        subscriber.subscribe(
                sub, pattern, scenario.bus(bus), Start.now(scenario.dispatcher().state()));
        return this;
    }

    Reader resume(String sub, String bus, String pattern, String cursor) {
        Bus found = scenario.bus(bus);
        subscriber.subscribe(
                sub,
                pattern,
                found,
                Start.after(
                        Cursor.parse("after", cursor),
                        found,
                        scenario.dispatcher().state()));
        scenario.advance(Duration.ZERO);
        return this;
    }

    Reader makeRoomFor(long messages) {
        room = messages;
        Runnable waiting = resume;
        resume = null;
        if (waiting != null) {
            waiting.run();
        }
        scenario.advance(Duration.ZERO);
        return this;
    }

    /** It keeps in memory whatever it is given from now on. */
    Reader stall() {
        stalled = true;
        return this;
    }

    /** Writes all that it kept, and goes on reading. */
    Reader drain() {
        stalled = false;
        flush();
        return makeRoomFor(room);
    }

    void close() {
        subscriber.close();
        drain();
    }

    List<Heard> heard() {
        return heard;
    }

    Map<String, Cursor> freshCursors() {
        return freshCursors;
    }

    List<String> what() {
        return heard.stream().map(Heard::what).toList();
    }

    @Override
    public Sink open(String sub, BusPath bus) {
        byte[] head = ("{\"sub\":\"" + sub + "\",\"bus\":\"" + bus + "\",").getBytes(UTF_8);
        return message -> hear(head, message.encodedBy(scenario.encoder()));
    }

    @Override
    public ReaderMemory memory() {
        return memory;
    }

    @Override
    public boolean isFull() {
        return room <= 0;
    }

    private boolean hear(byte[] head, MessageJson shared) {
        if (!shared.takeRoomIn(memory, head)) {
            return false;
        }
        room--;
        List<byte[]> parts = new ArrayList<>();
        shared.addTo(parts, head);
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        parts.forEach(json::writeBytes);
        var frame = Frames.trusted(json.toByteArray()).single();
        heard.add(new Heard(
                frame.text("sub"),
                frame.text("id"),
                frame.text("bus"),
                frame.text("topic"),
                frame.text("cursor"),
                scenario.nowMicros() / 1000));
        return true;
    }

    @Override
    public void gap(String sub, Cursor cursor) {
        heard.add(new Heard(sub, "gap", "", "", cursor.toString(), 0));
    }

    @Override
    public boolean cursor(String sub, Cursor cursor) {
        freshCursors.put(sub, cursor);
        return true;
    }

    @Override
    public void ended(String sub, Refusal why) {
        heard.add(new Heard(sub, why.code(), "", "", "", 0));
    }

    @Override
    public void flush() {
        unwrittenRuns.add(memory.endRun());
        if (!stalled) {
            unwrittenRuns.forEach(Runnable::run);
            unwrittenRuns.clear();
        }
    }

    @Override
    public void whenDrained(Runnable then) {
        if (stalled || isFull()) {
            resume = then;
        } else {
            scenario.after(Duration.ZERO, then);
        }
    }

    @Override
    public void overtaken() {
        heard.add(new Heard("", "slow-consumer", "", "", "", 0));
    }
}
