package dev.shardwire.bus.relay;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;

/** A responder on one of this router's sockets, from the frame or packet that asks for it to its end. */
public final class Serving {
    /** The socket's side. It hears {@link #started} or {@link #refused} first, and once. */
    public interface Listener {
        Identity identity();

        void started(Bus bus);

        void refused(Refusal why);

        /** False if the socket has no room for the request. */
        boolean offer(String id, Call call);

        /** Takes a transient message for its share. False if it has no room. */
        default boolean take(TransientMessage message) {
            return false;
        }

        void ended(Refusal why);
    }

    private enum Stage {
        ANNOUNCING,
        SERVING,
        OVER
    }

    final String busId;
    final String pattern;
    final Role role;

    private final Relay relay;
    private final Grant grant;
    private final HeldCalls held;
    private final Listener listener;
    private Stage stage = Stage.ANNOUNCING;
    private Runnable onAcknowledged = () -> {};
    private Runnable onEnd = () -> {};

    public Serving(Relay relay, Bus bus, String pattern, Role role, Grant grant, HeldCalls held, Listener listener) {
        this.role = role;
        this.relay = relay;
        busId = bus.id();
        this.pattern = pattern;
        this.grant = grant;
        this.held = held;
        this.listener = listener;
    }

    /** The listener may hear its answer before this returns. */
    public void start() {
        relay.add(this);
    }

    /** It gets no more calls. Those that it has may still be answered. */
    public void stop() {
        failUnlessAcknowledged(Refusal.unavailable("The socket has closed."));
        stage = Stage.OVER;
        onEnd.run();
    }

    Identity identity() {
        return listener.identity();
    }

    Object owner() {
        return held.owner;
    }

    void onAcknowledged(Runnable action) {
        onAcknowledged = action;
    }

    void onEnd(Runnable action) {
        onEnd = action;
    }

    void acknowledge() {
        if (stage == Stage.ANNOUNCING && followBus()) {
            stage = Stage.SERVING;
            onAcknowledged.run();
            listener.started(requireNonNull(relay.forest().withId(busId)));
        }
    }

    void failUnlessAcknowledged(Refusal why) {
        if (stage == Stage.ANNOUNCING) {
            end(why);
        }
    }

    void hand(Call call, Responders.Origin origin) {
        // Another router's call can overtake Redis's answer to the announcement.
        acknowledge();
        if (stage == Stage.SERVING) {
            held.hand(call, origin, listener);
        } else {
            origin.tell(Outcome.of(Outcome.Kind.GONE), () -> {});
        }
    }

    boolean take(TransientMessage message) {
        return stage != Stage.OVER && listener.take(message);
    }

    /** False if it is over, as it is once its bus is gone or has left its grant. */
    boolean followBus() {
        Bus bus = relay.forest().withId(busId);
        if (bus == null) {
            end(new Refusal(410, "bus-gone", "The responder's bus no longer exists."));
        } else if (!grant.covers(bus.path())) {
            end(Refusal.forbidden("The bus has moved outside the token's 'buses' claim."));
        }
        return stage != Stage.OVER;
    }

    private void end(Refusal why) {
        Stage before = stage;
        stage = Stage.OVER;
        onEnd.run();
        if (before == Stage.ANNOUNCING) {
            listener.refused(why);
        } else if (before == Stage.SERVING) {
            listener.ended(why);
        }
    }
}
