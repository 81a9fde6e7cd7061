package dev.shardwire.bus.mqtt.client;

import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.mqtt.packet.MqttSocket;
import dev.shardwire.wire.socket.WireSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One client's packets, in order. They go to its event loop together, once the state loop's present task is done. */
public final class Output {
    /** Keeps all later packets back until it is released. */
    public final class Hold {
        private byte @Nullable [] packet;

        /** The packet takes its place. */
        public void release(byte[] withPacket) {
            packet = withPacket;
            flushSoon();
        }

        void release() {
            release(new byte[0]);
        }
    }

    private final MqttSocket socket;
    private final Executor loop;
    private final ReaderMemory memory;
    private final long fullAtBytes;

    /** Each is a {@link Hold}, or what {@link MqttSocket#write} takes. */
    private List<Object> queued = new ArrayList<>(0);

    private boolean isRunOpen;
    private boolean isFlushDue;
    private boolean isClosed;

    public Output(MqttSocket socket, Executor loop, ReaderMemory memory, long fullAtBytes) {
        this.socket = socket;
        this.loop = loop;
        this.memory = memory;
        this.fullAtBytes = fullAtBytes;
    }

    public Hold hold() {
        var hold = new Hold();
        add(hold);
        return hold;
    }

    /** Writes what is not held back, and discards the rest. */
    public void close() {
        flush();
        isClosed = true;
        for (Object part : queued) {
            if (part instanceof WireSocket.Written marker) {
                marker.accept(false);
            }
        }
        queued = new ArrayList<>(0);
    }

    boolean isClosed() {
        return isClosed;
    }

    ReaderMemory memory() {
        return memory;
    }

    boolean isFull() {
        return memory.heldBytes() >= fullAtBytes;
    }

    /** The rest is kept for logged messages. */
    long transientBytes() {
        return Math.max(1, fullAtBytes / 4);
    }

    /** An answer, or a part of a message for which room has been taken. */
    void send(byte[] bytes) {
        if (bytes.length > 0) {
            add(bytes);
        }
    }

    boolean takeRoom(int otherBytes, byte[] payload) {
        boolean hasRoom = !isClosed && memory.take(otherBytes, payload);
        isRunOpen |= hasRoom;
        return hasRoom;
    }

    /** Runs on the state loop once all that is queued now has been written, and never if the connection closes first. */
    void whenWritten(Runnable next) {
        endRun();
        add((WireSocket.Written) written -> {
            if (written) {
                loop.execute(() -> {
                    if (!isClosed) {
                        next.run();
                    }
                });
            }
        });
    }

    private void add(Object part) {
        if (!isClosed) {
            queued.add(part);
            flushSoon();
        }
    }

    private void endRun() {
        if (isRunOpen) {
            isRunOpen = false;
            Runnable release = memory.endRun();
            queued.add((WireSocket.Written) written -> release.run());
        }
    }

    private void flushSoon() {
        if (!isFlushDue) {
            isFlushDue = true;
            loop.execute(this::flush);
        }
    }

    private void flush() {
        isFlushDue = false;
        endRun();
        int ready = 0;
        for (; ready < queued.size(); ready++) {
            if (queued.get(ready) instanceof Hold hold) {
                if (hold.packet == null) {
                    break;
                }
                queued.set(ready, hold.packet);
            }
        }
        if (ready > 0) {
            List<Object> all = queued;
            queued = new ArrayList<>(all.subList(ready, all.size()));
            socket.write(all.subList(0, ready));
        }
    }
}
