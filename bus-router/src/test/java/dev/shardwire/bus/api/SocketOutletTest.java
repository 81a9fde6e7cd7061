package dev.shardwire.bus.api;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.shardwire.bus.Scenario;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.delivery.Subscriber;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.SocketSettings;
import dev.shardwire.wire.socket.WireSocket;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.netty.Connection;

/** Sockets on a router that has room for two large messages. */
class SocketOutletTest {
    private static final RawJson LARGE = RawJson.of("x".repeat(20_000));
    private static final Duration A_WHILE = Duration.ofSeconds(1);

    private final Scenario scenario = new Scenario(40_000, "/A");
    private final Bus bus = scenario.bus("/A");

    @Test
    void aReplayWaitsForRoomSeldomReadingTheLogAndThenMissesNothing() {
        List<String> ids = List.of(publish("t", LARGE), publish("t", RawJson.NULL), publish("t", LARGE));
        Client stalled = new Client().stall().subscribe("t");
        new Client().stall().subscribe("t");
        Client waiting = new Client().subscribe("t");
        int reads = scenario.reads();
        assertThat(waiting.heard()).isEmpty();
        assertThat(scenario.reads() - reads).isLessThanOrEqualTo(2);

        stalled.channel.unsafe().close(stalled.channel.voidPromise());
        stalled.channel.runPendingTasks();
        assertThat(waiting.heard()).isEqualTo(ids);
    }

    @Test
    void aLiveMessageWaitsForRoomAndIsNotOvertaken() {
        Client stalled = fillUp();
        Client waiting = new Client().subscribe("t");
        String before = publish("t", RawJson.NULL);
        String large = publish("t", LARGE);
        String after = publish("t", RawJson.NULL);
        assertThat(waiting.heard()).containsExactly(before);

        assertThat(stalled.resume().heard()).hasSize(1);
        assertThat(waiting.heard()).containsExactly(before, large, after);
    }

    @Test
    void freedRoomGoesToWhoeverWaitedAndNotBackToItsHolder() {
        String wanted = publish("wanted", LARGE);
        Stream.generate(() -> "backlog").limit(5).forEach(topic -> publish(topic, LARGE));
        Client greedy = new Client().stall().subscribe("backlog");
        new Client().stall().subscribe("backlog");
        Client waiting = new Client().subscribe("wanted");
        assertThat(waiting.heard()).isEmpty();

        greedy.resume().channel.runPendingTasks();
        greedy.stall();

        assertThat(waiting.heard()).containsExactly(wanted);
    }

    @Test
    void aSocketIsClosedIfTheLogWasTrimmedPastItWhileItWaitedForRoom() {
        Client stalled = fillUp();
        Client waiting = new Client().subscribe("t");
        publish("t", LARGE);
        publish("other", LARGE);
        assertThat(waiting.heard()).isEmpty();
        assertThat(waiting.closedAs).isNull();

        scenario.trimAllBut(1);
        stalled.resume().heard();

        assertThat(waiting.heard()).isEmpty();
        assertThat(waiting.closedAs).isEqualTo(CloseReason.SLOW_CONSUMER);
    }

    @Test
    void aWaiterThatTakesNothingPassesItsTurnOn() {
        Client stalled = fillUp();
        Client first = new Client().subscribe("a");
        Client second = new Client().subscribe("b");
        publish("a", LARGE);
        publish("b", LARGE);
        assertThat(first.heard()).isEmpty();
        assertThat(second.heard()).isEmpty();

        stalled.resume().channel.runPendingTasks();
        first.subscriber.unsubscribe("a");
        scenario.advance(Duration.ofMillis(100));

        second.channel.runPendingTasks();
        assertThat(second.channel.outboundMessages()).hasSize(1);
    }

    @Test
    void unsubscribingFromTheLargeMessageEndsTheWait() {
        fillUp();
        Client waiting = new Client().subscribe("large").subscribe("small");
        publish("large", LARGE);
        String small = publish("small", RawJson.NULL);
        assertThat(waiting.heard()).isEmpty();

        waiting.subscriber.unsubscribe("large");
        assertThat(waiting.heard()).containsExactly(small);
    }

    @Test
    void unsubscribingFromSomethingElseKeepsItsTurn() {
        Client stalled = fillUp();
        Client first = new Client().subscribe("a").subscribe("other");
        Client second = new Client().subscribe("b");
        String wanted = publish("a", LARGE);
        publish("b", LARGE);
        assertThat(first.heard()).isEmpty();
        assertThat(second.heard()).isEmpty();

        first.subscriber.unsubscribe("other");
        second.stall();
        stalled.resume().heard();
        assertThat(first.heard()).containsExactly(wanted);
    }

    @Test
    void smallAndLargeMessagesOfOneRunKeepTheirOrder() {
        List<String> ids = Stream.of(RawJson.NULL, LARGE, RawJson.NULL)
                .map(data -> publish("t", data))
                .toList();

        assertThat(new Client(1 << 20).subscribe("t").heard()).isEqualTo(ids);
        assertThat(scenario.unwritten().usedBytes()).isZero();
    }

    @Test
    void burstsArriveWholeAndInOrderHoweverMuchASocketTakesAtOnce() {
        Client ofAll = new Client(1 << 20).subscribe(">");
        Client ofEach = new Client(1 << 20).subscribe("a").subscribe("b");
        Client twice = new Client(1 << 20).subscribe(">").subscribe("*");
        Client slow = new Client(3_000).subscribe(">");
        Client inRuns = new Client(1 << 20, true).subscribe("a").subscribe("b");
        Client slowInRuns = new Client(3_000, true).subscribe(">");
        Random random = new Random(1);
        List<String> ids = new ArrayList<>();

        for (int entry = 0; entry < 10; entry++) {
            List<String> topics = new ArrayList<>();
            for (int burst = 0; burst < 6; burst++) {
                topics.addAll(nCopies(1 + random.nextInt(1 << random.nextInt(8)), burst % 2 == 0 ? "a" : "b"));
            }
            ids.addAll(scenario.publishTogether("/A", topics, RawJson.NULL));
        }

        for (int round = 0; round < 20; round++) {
            Stream.of(ofAll, ofEach, twice, slow, inRuns, slowInRuns).forEach(Client::heard);
        }
        assertThat(List.of(ofAll.heard(), ofEach.heard(), slow.heard(), inRuns.heard(), slowInRuns.heard()))
                .containsOnly(ids);
        assertThat(inRuns.runs).isPositive();
        assertThat(twice.heard())
                .isEqualTo(ids.stream().flatMap(id -> Stream.of(id, id)).toList());
        assertThat(scenario.dispatcher().deliveries()).isEqualTo(7L * ids.size());
        assertThat(scenario.unwritten().usedBytes()).isZero();
    }

    @Test
    void aBurstForAStalledSocketTakesRoomUntilItIsWritten() {
        Client stalled = new Client(1 << 20).stall().subscribe("t");

        List<String> ids = scenario.publishTogether("/A", nCopies(1_000, "t"), RawJson.NULL);

        assertThat(scenario.unwritten().usedBytes()).isPositive();
        assertThat(scenario.dispatcher().deliveries()).isBetween(100L, 500L);
        assertThat(stalled.resume().heard()).isEqualTo(ids);
        assertThat(scenario.unwritten().usedBytes()).isZero();
    }

    @Test
    void aMessageThatSocketsShareCountsOnce() {
        Stream.generate(Client::new).limit(10).forEach(client -> client.stall().subscribe("t"));
        Client healthy = new Client().subscribe("t");
        List<String> ids = List.of(publish("t", LARGE), publish("t", LARGE), publish("t", LARGE));

        assertThat(healthy.heard()).isEqualTo(ids);
    }

    @Test
    void feedsShareTheRoom() {
        fillUp();
        FeedPage page = new FeedPage(scenario.dispatcher(), scenario.encoder(), null, Grant.EVERYTHING, 1);
        var read = page.read(">", bus, Start.oldest(bus));
        page.stopWaiting();
        scenario.advance(Duration.ZERO);

        assertThatThrownBy(() -> read.getNow(null)).hasMessageContaining("large message");
    }

    private String publish(String topic, RawJson data) {
        return scenario.publish("/A", topic, data);
    }

    /** Returns one of the two sockets that take up the room. */
    private Client fillUp() {
        new Client().stall().subscribe("filler.1");
        Client second = new Client().stall().subscribe("filler.2");
        publish("filler.1", LARGE);
        publish("filler.2", LARGE);
        return second;
    }

    private final class Client implements WireSocket.Listener {
        private final EmbeddedChannel channel = new EmbeddedChannel(new WebSocket13FrameEncoder(false));
        private final List<String> ids = new ArrayList<>();
        private final Subscriber subscriber;
        private CloseReason closedAs;
        private int runs;

        Client() {
            this(1);
        }

        Client(long fullAtBytes) {
            this(fullAtBytes, false);
        }

        Client(long fullAtBytes, boolean takesRuns) {
            SocketSettings settings = new SocketSettings(true, 0, 1 << 20, 1 << 20, Duration.ofHours(1));
            SocketOutlet outlet = new SocketOutlet(
                    WireSocket.attach(Connection.from(channel), settings, socket -> this),
                    takesRuns,
                    (why, fields) -> fail(why),
                    task -> scenario.after(Duration.ZERO, task),
                    scenario.encoder(),
                    scenario.dispatcher().memoryFor(null),
                    fullAtBytes);
            subscriber = new Subscriber(scenario.dispatcher(), outlet, Grant.EVERYTHING);
        }

        Client subscribe(String topic) {
            subscriber.subscribe(topic, topic, bus, Start.oldest(bus));
            scenario.advance(Duration.ZERO);
            return this;
        }

        Client stall() {
            channel.unsafe().outboundBuffer().setUserDefinedWritability(1, false);
            return this;
        }

        Client resume() {
            channel.unsafe().outboundBuffer().setUserDefinedWritability(1, true);
            return this;
        }

        /** The ids of all its messages, once it has read for a while. */
        List<String> heard() {
            for (int round = 0; round < 10; round++) {
                channel.runPendingTasks();
                scenario.advance(A_WHILE);
            }
            var decoded = new EmbeddedChannel(new WebSocket13FrameDecoder(false, false, 1 << 20));
            while (!channel.outboundMessages().isEmpty()) {
                decoded.writeInbound(channel.<Object>readOutbound());
            }
            while (!decoded.inboundMessages().isEmpty()) {
                Object written = decoded.readInbound();
                if (written instanceof BinaryWebSocketFrame frame) {
                    Run run = new Run(ByteBufUtil.getBytes(frame.content()));
                    String first = Frames.trusted(run.head()).single().text("id");
                    int cut = first.lastIndexOf('.') + 1;
                    IntStream.range(0, run.size())
                            .forEach(i ->
                                    ids.add(first.substring(0, cut) + (Integer.parseInt(first.substring(cut)) + i)));
                    runs++;
                    frame.release();
                } else if (written instanceof TextWebSocketFrame frame) {
                    Frame json = Frames.trusted(ByteBufUtil.getBytes(frame.content()))
                            .single();
                    if (json.has("id")) {
                        ids.add(json.text("id"));
                    }
                    frame.release();
                }
            }
            return ids;
        }

        @Override
        public void onText(byte[] text) {}

        @Override
        public void onBinary(byte[] frame) {}

        @Override
        public void onClose(CloseReason reason) {
            closedAs = reason;
            subscriber.close();
        }
    }
}
