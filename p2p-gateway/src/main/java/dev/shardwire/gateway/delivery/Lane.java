package dev.shardwire.gateway.delivery;

import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one stream's messages in order where their route can change. They are under way on one route at a time. One
 * that needs another route waits, with all later ones, until those under way have ended. Usually none waits.
 *
 * @param <T> a waiting message
 */
public abstract class Lane<T> {
    protected final Queue<T> waiting;

    private final Runnable onIdle;
    private @Nullable Object route;
    private int underWay;
    private boolean advancing;

    /** @param onIdle forgets the lane, once nothing waits or is under way */
    protected Lane(Queue<T> waiting, Runnable onIdle) {
        this.waiting = waiting;
        this.onIdle = onIdle;
    }

    /** Takes the first waiting message or more, or begins something for them. Called when nothing is under way. */
    protected abstract void resume();

    /** Whether a new message may begin on this route without overtaking. */
    public final boolean isOpenTo(Object wanted) {
        return waiting.isEmpty() && (underWay == 0 || wanted.equals(route));
    }

    /** Counts something as under way until the matching {@link #end}. */
    protected final void begin(Object taken) {
        route = taken;
        underWay++;
    }

    protected final void end() {
        underWay--;
        advance();
    }

    public final void defer(T message) {
        waiting.add(message);
        advance();
    }

    protected final void advance() {
        // What ends on the spot comes back here, and a long queue of those would overflow the stack.
        if (advancing) {
            return;
        }
        advancing = true;
        while (underWay == 0 && !waiting.isEmpty()) {
            resume();
        }
        advancing = false;
        if (underWay == 0) {
            onIdle.run();
        }
    }
}
