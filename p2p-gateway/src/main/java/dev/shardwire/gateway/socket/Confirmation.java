package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.wire.socket.WireSocket;
import java.util.function.Consumer;

/** Turns what became of a message's last frame into its outcome. */
record Confirmation(String id, String target, Consumer<Outcome> outcome) implements WireSocket.Written {
    @Override
    public void accept(boolean written) {
        outcome.accept(written ? new Outcome.Delivered(id) : Outcome.linkLost("The target's socket closed."));
    }

    /** A certain failure frees the message's key, so that a repeat reaches the target once it is back. */
    @Override
    public void discarded() {
        outcome.accept(Outcome.peerOffline(target));
    }
}
