package dev.shardwire.peer.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.call.Unfinished;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A hosted peer's place in its inbox. It acknowledges prefix by prefix, so a message that has no handler yet stays in the
 * inbox and holds up no other. The gateway's cap on an inbox bounds what waits here. On the client's loop.
 */
final class Inbox {
    private static final long RETRY_MILLIS = 1_000;

    private record Mail(PeerMessage message, String cursor) {}

    private record Ack(String upTo, String prefix) {}

    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Prefixes<MessageHandler> prefixes;
    private final Events events;
    private final Unfinished unfinished;
    private final List<Mail> withoutHandler = new ArrayList<>();
    private final List<Mail> arrived = new ArrayList<>();

    /** For each prefix, the cursor up to which it is handled but not acknowledged. */
    private final Map<String, String> due = new HashMap<>();

    private @Nullable String cursor;
    private boolean hasNewHandler;
    private int offered;
    private int acksInFlight;
    private boolean isUsable;
    private boolean isRetryDue;
    private boolean closeAwaitsHandler;
    private long finished;

    /** Written only where the handlers run. */
    private final AtomicLong started = new AtomicLong();

    private volatile boolean closed;

    Inbox(
            EventLoop loop,
            ReconnectingSocket socket,
            Prefixes<MessageHandler> prefixes,
            Events events,
            Unfinished unfinished) {
        this.loop = loop;
        this.socket = socket;
        this.prefixes = prefixes;
        this.events = events;
        this.unfinished = unfinished;
    }

    /** That of the last message received, which is where the next socket goes on. */
    @Nullable
    String cursor() {
        return cursor;
    }

    void onReady(Frame ready) {
        if (cursor == null) {
            cursor = ready.text("cursor");
        }
    }

    void onGap(Frame gap) {
        cursor = gap.text("cursor");
        events.tell(PeerListener::onGap);
    }

    void receive(PeerMessage message, String itsCursor) {
        cursor = itsCursor;
        arrived.add(new Mail(message, itsCursor));
        offer();
    }

    void onNewHandler() {
        hasNewHandler = true;
        // Queued, so that a handler on the loop does not run before the call that adds it has returned.
        loop.execute(this::offer);
    }

    void onUsable() {
        isUsable = true;
        acknowledge();
    }

    void onUnusable() {
        isUsable = false;
    }

    /** No further handler starts. What has been handled, or is being handled, is still acknowledged. */
    void close() {
        if (!closed) {
            closed = true;
            closeAwaitsHandler = started.get() > finished;
            if (closeAwaitsHandler) {
                unfinished.begin();
            }
        }
    }

    /** One batch at a time, so that mail whose handler was closed meanwhile is back in line before any later mail goes. */
    private void offer() {
        if (offered > 0 || closed) {
            return;
        }
        if (hasNewHandler) {
            hasNewHandler = false;
            arrived.addAll(0, withoutHandler);
            withoutHandler.clear();
        }
        List<Runnable> offers = new ArrayList<>();
        for (Mail mail : arrived) {
            List<Prefixes.Entry<MessageHandler>> handlers = prefixes.covering(mail.message.prefix());
            if (handlers.isEmpty()) {
                withoutHandler.add(mail);
            } else {
                offers.add(() -> run(handlers, mail));
            }
        }
        arrived.clear();
        offered = offers.size();
        offers.forEach(offer -> events.recipient().call(0, offer));
    }

    private void run(List<Prefixes.Entry<MessageHandler>> handlers, Mail mail) {
        started.incrementAndGet();
        boolean isHandled = !closed && Messages.run(handlers, mail.message);
        loop.execute(() -> onFinished(mail, isHandled));
    }

    private void onFinished(Mail mail, boolean isHandled) {
        finished++;
        offered--;
        if (isHandled) {
            due.put(mail.message.prefix(), mail.cursor);
            acknowledge();
        } else {
            withoutHandler.add(mail);
        }
        if (closeAwaitsHandler && finished == started.get()) {
            closeAwaitsHandler = false;
            unfinished.end();
        }
        offer();
    }

    /** One round at a time, so that a burst of mail costs few acknowledgements. */
    private void acknowledge() {
        if (!isUsable || acksInFlight > 0 || isRetryDue) {
            return;
        }
        acksInFlight = due.size();
        Map.copyOf(due).forEach((prefix, upTo) -> {
            unfinished.begin();
            socket.request(Json.frame("ack", new Ack(upTo, prefix))).whenComplete((ok, failure) -> {
                acksInFlight--;
                if (!(failure instanceof Refusal why && why.isUnavailable())) {
                    due.remove(prefix, upTo);
                } else if (isUsable) {
                    retryLater();
                }
                acknowledge();
                unfinished.end();
            });
        });
    }

    private void retryLater() {
        if (!isRetryDue) {
            isRetryDue = true;
            loop.schedule(
                    () -> {
                        isRetryDue = false;
                        acknowledge();
                    },
                    RETRY_MILLIS,
                    MILLISECONDS);
        }
    }
}
