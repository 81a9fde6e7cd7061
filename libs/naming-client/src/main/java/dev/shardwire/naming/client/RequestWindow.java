package dev.shardwire.naming.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** Sends a registrar's requests in order, with only so many unanswered at a time. */
final class RequestWindow {
    private static final int MAX_UNANSWERED = 1_024;

    private final Registrar.Connection connection;

    /** Each makes its request when its turn comes, since what is wanted may have changed by then. */
    private final Queue<Runnable> unsent = new ArrayDeque<>();

    private boolean open;
    private int unanswered;

    RequestWindow(Registrar.Connection connection) {
        this.connection = connection;
    }

    boolean isOpen() {
        return open;
    }

    /** @param first all are queued before any is sent, so that no later request comes between them */
    void open(Iterable<Runnable> first) {
        open = true;
        first.forEach(unsent::add);
        sendWhatFits();
    }

    /** Those that wait get their turn at once, and find their requests refused as {@code unavailable}. */
    void close() {
        open = false;
        while (!unsent.isEmpty()) {
            unsent.remove().run();
        }
    }

    void enqueue(Runnable send) {
        if (open) {
            unsent.add(send);
            sendWhatFits();
        }
    }

    void request(byte[] frame, Consumer<Frame> onOk, Consumer<Refusal> onRefusal) {
        if (!open) {
            onRefusal.accept(Refusal.unavailable("Not connected to the naming service."));
            return;
        }
        unanswered++;
        connection.request(frame).whenComplete((ok, failure) -> {
            unanswered--;
            if (failure instanceof Refusal refusal) {
                onRefusal.accept(refusal);
            } else {
                onOk.accept(ok);
            }
            sendWhatFits();
        });
    }

    private void sendWhatFits() {
        while (open && unanswered < MAX_UNANSWERED && !unsent.isEmpty()) {
            unsent.remove().run();
        }
    }
}
