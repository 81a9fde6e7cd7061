package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.memory.TransientQueue;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The transient messages for one socket. They wait, and replace each other, while it has much else to write. */
final class SocketTransients implements TransientQueue.Reader<Object, SocketTransients.Offered> {
    @Component
    static final class Factory {
        private final Pool pool;
        private final StateLoop loop;
        private final long maxUnwrittenBytes;
        private final Counter replaced;
        private final Counter dropped;

        Factory(MemoryBudget budget, StateLoop loop, LimitSettings limits, MeterRegistry meters) {
            this.loop = loop;
            pool = budget.pool("transient", budget.heapBytes() / 16);
            // A quarter of what its other messages may take.
            maxUnwrittenBytes = Math.max(1, limits.maxUnsentSize().toBytes() / 8);
            replaced = meters.counter("shardwire.gateway.transient.dropped", "reason", "replaced");
            dropped = meters.counter("shardwire.gateway.transient.dropped", "reason", "slow-reader");
        }

        SocketTransients of(SocketWriter writer) {
            return new SocketTransients(this, writer);
        }
    }

    /** @param skipped how many earlier ones of its slot did not reach this gateway */
    record Offered(Outgoing message, long skipped) implements TransientQueue.Message {
        @Override
        public @Nullable Object slot() {
            return message.slot();
        }

        @Override
        public int bytes() {
            return message.structure().data().bytes().length;
        }
    }

    private final Factory shared;
    private final SocketWriter writer;
    private final TransientQueue<Object, Offered> queue;

    private SocketTransients(Factory shared, SocketWriter writer) {
        this.shared = shared;
        this.writer = writer;
        queue = new TransientQueue<>(this, shared.pool);
    }

    /** @param source the group that it came through, or anything else for a message to the peer itself */
    void offer(Object source, Outgoing message, long skipped) {
        queue.offer(source, new Offered(message, skipped));
    }

    void forget(Object source) {
        queue.remove(source);
    }

    void clear() {
        queue.clear();
    }

    @Override
    public Object owner() {
        return writer.peer();
    }

    @Override
    public long unwrittenBytes() {
        return writer.socket().unsentBytes();
    }

    @Override
    public long transientBytes() {
        return shared.maxUnwrittenBytes;
    }

    @Override
    public boolean send(Object source, Offered offered, long skippedHere) {
        long skipped = offered.skipped + skippedHere;
        try {
            writer.write(offered.message, skipped == 0 ? "" : ",\"skipped\":" + skipped);
            return true;
        } catch (Refusal noRoom) {
            return false;
        }
    }

    @Override
    public void whenDrained(Runnable resume) {
        writer.socket().whenWritten(written -> {
            if (written) {
                shared.loop.execute(resume);
            }
        });
    }

    @Override
    public void onReplaced() {
        shared.replaced.increment();
    }

    @Override
    public void onDropped() {
        shared.dropped.increment();
    }
}
