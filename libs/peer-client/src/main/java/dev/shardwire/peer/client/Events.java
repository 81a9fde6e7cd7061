package dev.shardwire.peer.client;

import dev.shardwire.wire.callback.ListenerQueue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands a peer's messages and news to its user in one order, and bounds what waits there. On the client's loop. */
final class Events {
    static final Logger log = LoggerFactory.getLogger(PeerClient.class);

    private final ListenerQueue queue;
    private final ListenerQueue.Recipient recipient;
    private final PeerListener listener;
    private final Runnable startAfresh;
    private boolean isDropping;

    /** @param startAfresh brings the groups' gaps, histories and presence again, once what was dropped has room */
    Events(ListenerQueue queue, PeerListener listener, Runnable startAfresh) {
        this.queue = queue;
        this.listener = listener;
        this.startAfresh = startAfresh;
        recipient = queue.newRecipient();
    }

    ListenerQueue.Recipient recipient() {
        return recipient;
    }

    /** For news that is never dropped. */
    void tell(Consumer<PeerListener> news) {
        recipient.call(0, () -> news.accept(listener));
    }

    /** For news that a new socket brings again. False if it was dropped. */
    boolean tellIfRoom(long bytes, Consumer<PeerListener> news) {
        if (!hasRoom()) {
            return false;
        }
        recipient.call(bytes, () -> news.accept(listener));
        return true;
    }

    /**
     * If not, the caller drops what it has, and the listener is told. Not reading the socket instead would starve a handler
     * that waits for an answer.
     */
    boolean hasRoom() {
        if (!isDropping && queue.isFull()) {
            isDropping = true;
            log.warn("A peer's handlers are too far behind, so messages are dropped until they catch up");
            tell(PeerListener::onGap);
            queue.whenCaughtUp(() -> {
                isDropping = false;
                startAfresh.run();
            });
        }
        return !isDropping;
    }
}
