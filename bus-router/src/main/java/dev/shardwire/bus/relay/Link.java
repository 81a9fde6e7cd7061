package dev.shardwire.bus.relay;

import dev.shardwire.server.redis.Batcher;
import dev.shardwire.server.redis.PubSub;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Futures;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This router's connection to the others in one partition. It has a new id each time, so that nobody waits for what was
 * sent over an earlier one. It has <em>joined</em> once all that heard its hello have answered.
 */
final class Link {
    static final String ALL = "all";
    static final String MESSAGES = "messages";

    /** A router that is frozen still counts as a receiver, and never answers. */
    private static final int JOIN_TICKS = 8;

    private static final int PING_TICKS = 4;
    /** It takes a subscriber a moment to get from listening to being a reader. */
    private static final int TICKS_UNTIL_DEAF = 20;

    final long id = ThreadLocalRandom.current().nextLong();
    final Outbox outbox;

    private final PubSub channels;
    private final Gate joined = new Gate();
    private final Batcher<CompletableFuture<Boolean>> catchUps;
    private final Set<Long> answered = new HashSet<>();
    private @Nullable Gate listening;
    private long answersOwed = Long.MAX_VALUE;
    private boolean hasListeners;
    private long ticks;
    private long helloAtTick = Long.MAX_VALUE;
    private long readersAtTick;

    /** Lets its waiters go on in the order in which they came, which the dependents of one future would not. */
    private static final class Gate {
        private final Queue<CompletableFuture<Boolean>> waiters = new ArrayDeque<>();
        private boolean isOpen;

        CompletableFuture<?> await() {
            var waiter = new CompletableFuture<Boolean>();
            waiters.add(waiter);
            if (isOpen && waiters.size() == 1) {
                open();
            }
            return waiter;
        }

        void open() {
            isOpen = true;
            while (!waiters.isEmpty()) {
                waiters.remove().complete(true);
            }
        }
    }

    /** @param shapedAt the last log entry with which this router's trees have changed, which every batch names */
    Link(PubSub channels, StateLoop loop, LongSupplier shapedAt) {
        this.channels = channels;
        outbox = new Outbox(channels, loop, header -> header.put(id).put(shapedAt.getAsLong()));
        // A round trip already under way may predate what the caller must hear, so callers share the next one.
        catchUps = new Batcher<>(loop, Integer.MAX_VALUE, Integer.MAX_VALUE, caller -> 0, callers -> {
            CompletableFuture<Boolean> done = channels.catchUp().thenApply(pong -> true);
            callers.forEach(caller -> Futures.relay(done, caller));
            return done;
        });
        channels.subscribe(ALL);
        channels.subscribe(Peer.channelOf(id)).thenRun(this::sayHello);
    }

    boolean hasJoined() {
        return joined.isOpen;
    }

    /** Whether Redis passed the last hello or beat on to another router, as it does to one that is frozen. */
    boolean hasListeners() {
        return hasListeners;
    }

    void beat() {
        outbox.to(ALL).then(this::countListeners).put(Records.Kind.BEAT);
    }

    /** Also completes when the link closes. */
    CompletableFuture<?> joined() {
        return joined.await();
    }

    /** Completes once all that other routers had sent before the call has been heard. */
    CompletableFuture<?> catchUp() {
        return joined().thenCompose(done -> {
            var caller = new CompletableFuture<Boolean>();
            catchUps.add(caller);
            return caller;
        });
    }

    /** Completes once the transient messages of all other routers come here, or the link has closed. */
    CompletableFuture<?> listen() {
        readersAtTick = ticks;
        if (listening == null) {
            Gate gate = new Gate();
            listening = gate;
            channels.subscribe(MESSAGES).whenComplete((done, failure) -> joined().thenRun(gate::open));
        }
        return listening.await();
    }

    void answeredBy(Peer peer) {
        if (!hasJoined()) {
            answered.add(peer.id);
            joinIfDue();
        }
    }

    void tick(boolean hasReaders) {
        ticks++;
        joinIfDue();
        if (ticks % PING_TICKS == 0) {
            channels.catchUp();
        }
        if (hasReaders) {
            // Also for a reader that came while there was no link.
            listen();
        } else if (listening != null && ticks - readersAtTick > TICKS_UNTIL_DEAF) {
            listening = null;
            channels.unsubscribe(MESSAGES);
        }
    }

    void close() {
        channels.close();
        joined.open();
    }

    private void sayHello() {
        outbox.to(ALL)
                .then(receivers -> {
                    countListeners(receivers);
                    // This router is one of them.
                    answersOwed = receivers - 1;
                    helloAtTick = ticks;
                    joinIfDue();
                })
                .put(Records.Kind.HELLO);
    }

    private void countListeners(long receivers) {
        hasListeners = receivers != 1;
    }

    private void joinIfDue() {
        if (answered.size() >= answersOwed || ticks - JOIN_TICKS > helloAtTick) {
            joined.open();
        }
    }
}
