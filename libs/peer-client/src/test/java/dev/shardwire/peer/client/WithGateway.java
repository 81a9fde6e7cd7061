package dev.shardwire.peer.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardwire.testkit.ScriptedService;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a scripted gateway, and a record of all that its client hears. */
abstract class WithGateway {
    static final RawJson ONE = RawJson.of(1);

    final ScriptedService gateway = new ScriptedService();
    final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    PeerClient client = builder().build();
    ScriptedService.Socket socket;

    static <T> T get(CompletableFuture<T> future) {
        return future.orTimeout(20, SECONDS).join();
    }

    static Refusal refusalOf(CompletableFuture<?> future) {
        Throwable cause = Futures.causeOf(catchThrowable(() -> get(future)));
        assertThat(cause).isInstanceOf(Refusal.class);
        return (Refusal) cause;
    }

    final PeerClient.Builder builder() {
        return PeerClient.to(gateway.url())
                .id("Ann")
                .silence(Duration.ofSeconds(30))
                .listener(new Recorder());
    }

    @AfterEach
    void stop() {
        client.close();
        gateway.close();
    }

    /** @param fields further fields of the {@code ready} */
    void connect(String... fields) throws InterruptedException {
        client.start();
        socket = gateway.accept();
        socket.send(
                "{'type':'ready','peer':'Ann'%s}".formatted(fields.length == 0 ? "" : "," + String.join(",", fields)));
        hears("connected true");
    }

    void reconnect(String... fields) throws InterruptedException {
        socket.drop();
        hears("connected false");
        connect(fields);
    }

    /** The next things that the client's user hears, in order. */
    void hears(String... expected) throws InterruptedException {
        for (String line : expected) {
            assertThat(heard.poll(20, SECONDS)).isEqualTo(line);
        }
    }

    Listening record(String prefix) {
        return client.handle(prefix, message -> heard.add(message.prefix() + " " + message.data()));
    }

    void deliver(String prefix, Object data, String fields) {
        socket.send("{'type':'object','sender':'Ben','prefix':'%s','data':%s,%s}".formatted(prefix, data, fields));
    }

    /** Shows that the client has sent nothing else meanwhile, and has read all that came before. */
    void roundTrip() throws InterruptedException {
        CompletableFuture<Delivery> sent =
                client.send(Send.of("Ben", "SYNC", ONE).asTransient());
        Frame frame = socket.expect("send");
        assertThat(frame.text("prefix")).isEqualTo("SYNC");
        socket.ok(frame);
        get(sent);
    }

    private final class Recorder implements PeerListener {
        @Override
        public void onConnected(boolean isConnected) {
            heard.add("connected " + isConnected);
        }

        @Override
        public void onGap() {
            heard.add("gap");
        }

        @Override
        public void onGroupGap(String group) {
            heard.add("gap " + group);
        }

        @Override
        public void onJoined(String group, Role role) {
            heard.add("joined " + group + " " + role);
        }

        @Override
        public void onLeft(String group) {
            heard.add("left " + group);
        }

        @Override
        public void onMoved(String group, String bus) {
            heard.add("moved " + group + " " + bus);
        }

        @Override
        public void onEnded(String group, Refusal why) {
            heard.add("ended " + group + " " + why.code());
        }

        @Override
        public void onMembers(String group, List<Member> members) {
            heard.add("members " + group + " " + members.size());
        }

        @Override
        public void onPresence(Presence presence) {
            heard.add("presence " + presence.group() + " " + presence.peer() + " " + presence.online());
        }

        @Override
        public void onSuperseded() {
            heard.add("superseded");
        }

        @Override
        public void onRemoved(Removal removal) {
            heard.add(removal.code() + " " + removal.reason() + " " + removal.until());
        }

        @Override
        public void onError(Refusal why) {
            heard.add("error " + why.code());
        }
    }
}
