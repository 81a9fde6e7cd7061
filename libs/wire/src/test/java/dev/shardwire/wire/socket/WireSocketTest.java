package dev.shardwire.wire.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.netty.Connection;

class WireSocketTest implements WireSocket.Listener {
    private final EmbeddedChannel channel = new EmbeddedChannel();
    private final WireSocket socket = WireSocket.attach(
            Connection.from(channel), SocketSettings.forClient(1 << 20, Duration.ofHours(1)), attached -> this);
    private final Queue<Runnable> sendersTasks = new ArrayDeque<>();
    private final List<String> told = new ArrayList<>();

    @BeforeEach
    void nameTheSender() {
        socket.sendsFrom(sendersTasks::add);
    }

    @AfterEach
    void close() {
        channel.finishAndReleaseAll();
    }

    @Test
    void whatOneWriteConfirmsGoesToTheSenderAsOneTaskAndOneFailureStopsNoOther() {
        List.of("a", "faulty", "b").forEach(this::send);
        socket.whenWritten(written -> told.add("on the loop"));

        channel.runPendingTasks();
        assertThat(told).containsExactly("on the loop");
        sendersTasks.remove().run();

        assertThat(told).containsExactly("on the loop", "a true", "b true");
        assertThat(sendersTasks).isEmpty();
    }

    @Test
    void theSenderAlsoHearsOfWhatNeverLeft() {
        send("queued");
        socket.abandon(CloseReason.LOST);
        send("late");

        channel.runPendingTasks();
        assertThat(told).isEmpty();
        sendersTasks.forEach(Runnable::run);

        assertThat(told).containsExactly("queued discarded", "late false");
    }

    private void send(String name) {
        socket.send("{}".getBytes(UTF_8));
        socket.whenWritten(new WireSocket.Written() {
            @Override
            public void accept(boolean written) {
                assertThat(name).isNotEqualTo("faulty");
                told.add(name + " " + written);
            }

            @Override
            public void discarded() {
                told.add(name + " discarded");
            }

            @Override
            public boolean runsOnSender() {
                return true;
            }
        });
    }

    @Override
    public void onText(byte[] text) {}

    @Override
    public void onClose(CloseReason reason) {}
}
