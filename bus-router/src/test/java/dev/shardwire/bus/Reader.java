package dev.shardwire.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.Outlet;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.delivery.Subscriber;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusPath;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frames;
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
    private long room = Long.MAX_VALUE;
    private Runnable resume;

    Reader(Scenario scenario) {
        this.scenario = scenario;
        subscriber = new Subscriber(scenario.hub(), this, Grant.EVERYTHING);
    }

    Reader subscribe(String sub, String bus, String pattern) {
        subscriber.subscribe(
                sub, pattern, scenario.bus(bus), Start.now(scenario.hub().state()));
        return this;
    }

    Reader resume(String sub, String bus, String pattern, String cursor) {
        Bus found = scenario.bus(bus);
        subscriber.subscribe(
                sub,
                pattern,
                found,
                Start.after(Cursor.parse("after", cursor), found, scenario.hub().state()));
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
    public byte[] head(String sub, BusPath bus) {
        return ("{\"sub\":\"" + sub + "\",\"bus\":\"" + bus + "\",").getBytes(UTF_8);
    }

    @Override
    public boolean isFull() {
        return room <= 0;
    }

    @Override
    public boolean message(byte[] head, byte[] tail) {
        room--;
        var frame = Frames.trusted((new String(head, UTF_8) + new String(tail, UTF_8)).getBytes(UTF_8))
                .single();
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
    public void cursor(String sub, Cursor cursor) {
        freshCursors.put(sub, cursor);
    }

    @Override
    public void ended(String sub, Refusal why) {
        heard.add(new Heard(sub, why.code(), "", "", "", 0));
    }

    @Override
    public void flush() {}

    @Override
    public void whenDrained(Runnable then) {
        resume = then;
    }

    @Override
    public void overtaken() {
        heard.add(new Heard("", "slow-consumer", "", "", "", 0));
    }
}
