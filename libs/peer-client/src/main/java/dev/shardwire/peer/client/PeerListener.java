package dev.shardwire.peer.client;

import dev.shardwire.wire.Refusal;
import java.util.List;

/**
 * Hears what happens to a peer, in order with its messages. A group is named as {@code /realm/guild}, however it was
 * spelled. Bad news is logged unless its method is overridden.
 */
public interface PeerListener {
    /** Whether the peer can now be reached. */
    default void onConnected(boolean isConnected) {}

    /** Messages to this peer may be missing: Redis has lost part of its inbox, or its handlers were too far behind. */
    default void onGap() {
        Events.log.warn("Messages to this peer may have been lost");
    }

    /** Messages to a group may be missing, as after any reconnect. */
    default void onGroupGap(String group) {
        Events.log.warn("Messages to the group {} may have been lost", Refusal.quote(group));
    }

    /** A server has put the peer in a group, or changed its role there. */
    default void onJoined(String group, Role role) {}

    /** A server has taken the peer out of a group, perhaps during an outage. The client does not join it again. */
    default void onLeft(String group) {}

    /** The group's messages now come with the path {@code bus}. */
    default void onMoved(String group, String bus) {}

    /** The peer is out of a group whose bus is gone, or which it may no longer join. */
    default void onEnded(String group, Refusal why) {
        Events.log.warn("The group {} has ended: {}", Refusal.quote(group), why.getMessage());
    }

    /** All members of a group that was joined with presence: at first, and after each change. */
    default void onMembers(String group, List<Member> members) {}

    /** A watched peer's first state, or a change of a watched peer or of a member. */
    default void onPresence(Presence presence) {}

    /** Another connection took the id, so the client has stopped for good. */
    default void onSuperseded() {
        Events.log.warn("Another connection took this peer's id, so it has stopped");
    }

    /** The peer was kicked or banned, so the client has stopped for good. */
    default void onRemoved(Removal removal) {
        Events.log.warn("This peer was {}: {}", removal.code(), Refusal.quote(removal.reason()));
    }

    /** The gateway has refused a connection, or something that the client asked for by itself. */
    default void onError(Refusal why) {
        Events.log.warn("The gateway refused this peer: {}", why.getMessage());
    }
}
