package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Lane;
import dev.shardwire.gateway.delivery.MessageStream;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Keeps each stream of one socket at one gateway until its sends there have their outcomes. From its sender's new home,
 * a message would overtake those that are still queued at the old one, and have them refused.
 */
public final class HomeLanes {
    public interface Send {
        /**
         * @param home empty for this gateway
         * @param onEnd to be run once it has its outcome, whether or not that is a failure
         */
        void start(Optional<URI> home, Runnable onEnd);
    }

    private final Supplier<Optional<URI>> presentHome;
    private final Map<MessageStream, HomeLane> lanes = new HashMap<>();

    public HomeLanes(Supplier<Optional<URI>> presentHome) {
        this.presentHome = presentHome;
    }

    /** Starts the send now or later. The send must not throw. */
    public void add(MessageStream stream, Send send) {
        HomeLane lane = lanes.computeIfAbsent(stream, HomeLane::new);
        Optional<URI> home = presentHome.get();
        if (lane.isOpenTo(home)) {
            lane.start(send, home);
        } else {
            lane.defer(send);
        }
    }

    private final class HomeLane extends Lane<Send> {
        HomeLane(MessageStream stream) {
            super(new ArrayDeque<>(0), () -> lanes.remove(stream));
        }

        @Override
        protected void resume() {
            Optional<URI> home = presentHome.get();
            while (!waiting.isEmpty()) {
                start(waiting.remove(), home);
            }
        }

        void start(Send send, Optional<URI> home) {
            begin(home);
            send.start(home, this::end);
        }
    }
}
