package dev.shardwire.peer.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A peer's place in one group, by its own join or by a role. On the client's loop, except for {@link #members}. */
final class Group implements Standing.Owner<Join> {
    /** Twice the longest history, which may come after as many live messages. */
    private static final int REMEMBERED_IDS = 2_000;

    /** As it was joined, which is how the gateway's news names it. */
    final String name;

    final Standing<Join> join;

    private final Events events;
    private final Consumer<Group> onOut;

    /** The latest messages that were handed over, and whether each came as history. */
    private final Map<String, Boolean> handled = new LinkedHashMap<>();

    /** Null unless they are followed. */
    private volatile @Nullable Map<String, Member> members;

    private String bus;
    private @Nullable Role role;
    private boolean awaitsRole;
    private boolean isInterrupted;

    /** The listener was too far behind for the last list of members. */
    private boolean isListDue;

    Group(String name, EventLoop loop, ReconnectingSocket socket, Events events, Consumer<Group> onOut) {
        this.name = name;
        this.events = events;
        this.onOut = onOut;
        bus = name;
        join = new Standing<>(loop, socket, this);
    }

    /** The path that its messages have. */
    String bus() {
        return bus;
    }

    boolean hasRole() {
        return role != null;
    }

    boolean wantsHistory() {
        Join wanted = join.wanted();
        return wanted != null && wanted.last() > 0;
    }

    /** Whether it had a role on an earlier socket, and this one has yet to confirm that. */
    boolean awaitsRole() {
        return awaitsRole;
    }

    List<Member> members() {
        Map<String, Member> followed = members;
        return followed == null ? List.of() : List.copyOf(followed.values());
    }

    @Override
    public byte[] frameOf(Join wanted) {
        return Json.frame("join", wanted);
    }

    @Override
    public void onGranted(Join granted) {
        if (!granted.presence()) {
            members = null;
        }
        if (!awaitsRole) {
            onBack();
        }
    }

    @Override
    public void onRefused(Refusal why, boolean wasHeld) {
        if (awaitsRole && (why.status() == 403 || why.status() == 404)) {
            // It has lost its role there, which onLeft is about to tell.
            return;
        }
        if (wasHeld && hasRole()) {
            members = null;
            events.tell(listener -> listener.onError(why));
        } else if (wasHeld) {
            forget();
            events.tell(listener -> listener.onEnded(name, why));
        } else {
            dropIfUnused();
        }
    }

    void onSocketClosed() {
        join.onUnusable();
        bus = name;
        awaitsRole = hasRole();
        isInterrupted = hasRole() || join.held() != null;
    }

    void onJoined(Role given) {
        boolean isNews = given != role;
        role = given;
        awaitsRole = false;
        if (isNews) {
            events.tell(listener -> listener.onJoined(name, given));
        }
        onBack();
    }

    void onMoved(String path) {
        bus = path;
        events.tell(listener -> listener.onMoved(name, path));
    }

    /** A list that comes again, as after a reconnect, is told as its changes. */
    void onMembers(List<Member> all) {
        Map<String, Member> before = members;
        Map<String, Member> byId = new ConcurrentSkipListMap<>();
        all.forEach(member -> byId.put(member.id(), member));
        members = byId;
        if (before != null) {
            before.keySet().stream()
                    .filter(peer -> !byId.containsKey(peer))
                    .forEach(peer -> tell(new Presence(name, peer, false, null)));
            all.stream()
                    .filter(member -> !member.equals(before.get(member.id())))
                    .forEach(member -> tell(new Presence(name, member.id(), member.online(), member.role())));
        }
        if (isListDue || !byId.equals(before)) {
            tellMembers();
        }
    }

    void onPresence(Presence change) {
        Map<String, Member> followed = members;
        if (followed != null) {
            Role itsRole = change.role();
            if (itsRole == null) {
                followed.remove(change.peer());
            } else {
                followed.put(change.peer(), new Member(change.peer(), itsRole, change.online()));
            }
            tell(change);
            tellMembers();
        }
    }

    /**
     * The gateway has taken the peer out. A join that a caller still waits for goes on.
     *
     * @return whether a repeated join may have brought it back in
     */
    boolean forget() {
        boolean didNotWait = awaitsRole && wantsHistory() && join.isUsable();
        role = null;
        awaitsRole = false;
        isInterrupted = false;
        bus = name;
        members = null;
        handled.clear();
        boolean isRejoining = join.dropHeld();
        dropIfUnused();
        return isRejoining || (didNotWait && join.isEmpty());
    }

    void dropIfUnused() {
        if (!hasRole() && join.isEmpty()) {
            onOut.accept(this);
        }
    }

    /** Only history repeats a message, so two live ones to which a server gave one id both count. */
    boolean isNew(PeerMessage message) {
        boolean isHistory = message.kind() == PeerMessage.Kind.HISTORY;
        Boolean wasHistory = handled.putIfAbsent(message.id(), isHistory);
        if (handled.size() > REMEMBERED_IDS) {
            handled.remove(handled.keySet().iterator().next());
        }
        return wasHistory == null || !(wasHistory || isHistory);
    }

    private void tell(Presence change) {
        events.tellIfRoom(0, listener -> listener.onPresence(change));
    }

    private void tellMembers() {
        List<Member> all = members();
        isListDue = !events.tellIfRoom((long) Long.BYTES * all.size(), listener -> listener.onMembers(name, all));
    }

    /** Nothing keeps a group's messages for a member that is away, and a history may be too short. */
    private void onBack() {
        if (isInterrupted) {
            isInterrupted = false;
            events.tell(listener -> listener.onGroupGap(name));
        }
    }
}
