package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.json.Frame;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Hands each message that a peer gets to the handlers of its prefix. On the client's loop. */
final class Messages {
    private final Prefixes<MessageHandler> prefixes;
    private final Events events;
    private final Inbox inbox;
    private final Groups groups;
    private final Predicate<String> isIgnored;

    private record Slot(String sender, @Nullable String group, String replaces) {}

    Messages(
            Prefixes<MessageHandler> prefixes, Events events, Inbox inbox, Groups groups, Predicate<String> isIgnored) {
        this.prefixes = prefixes;
        this.events = events;
        this.inbox = inbox;
        this.groups = groups;
        this.isIgnored = isIgnored;
    }

    /** Runs where listeners do. False if all of the handlers have been closed meanwhile. */
    static boolean run(List<Prefixes.Entry<MessageHandler>> handlers, PeerMessage message) {
        boolean isHandled = false;
        for (Prefixes.Entry<MessageHandler> entry : handlers) {
            if (!entry.listening().isClosed()) {
                isHandled = true;
                try {
                    entry.handler().handle(message);
                } catch (Throwable failure) {
                    // Also an Error, such as an assertion's, since the inbox waits for the outcome.
                    Events.log.error("A message's handler failed", failure);
                }
            }
        }
        return isHandled;
    }

    /** On any thread. */
    Listening handle(String prefix, MessageHandler handler) {
        return prefixes.add(prefix, handler, inbox::onNewHandler, () -> {});
    }

    void onObject(Frame frame) {
        PeerMessage message = PeerMessage.of(frame);
        if (message.kind() == PeerMessage.Kind.INBOX) {
            inbox.receive(message, requireNonNull(frame.text("cursor")));
            return;
        }
        List<Prefixes.Entry<MessageHandler>> handlers = prefixes.covering(message.prefix());
        if (handlers.isEmpty() || isIgnored.test(message.sender())) {
            return;
        }
        if (message.kind() == PeerMessage.Kind.TRANSIENT) {
            String replaces = message.replaces();
            events.recipient()
                    .callTransient(
                            replaces == null ? null : new Slot(message.sender(), message.group(), replaces),
                            frame.sizeBytes(),
                            message.skipped(),
                            skipped -> run(handlers, message.withSkipped(skipped)));
        } else if (events.hasRoom() && groups.isNew(message)) {
            events.recipient().call(frame.sizeBytes(), () -> run(handlers, message));
        }
    }
}
