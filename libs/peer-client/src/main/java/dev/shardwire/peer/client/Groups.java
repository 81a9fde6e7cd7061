package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The groups that a peer is in, on this socket and every later one. On the client's loop, except for {@link #members}. */
final class Groups {
    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Events events;
    private final Map<String, Group> byName = new ConcurrentHashMap<>();

    /** Until a leave is answered, news under its name is of the group that was left, even if that is being joined again. */
    private final List<String> leaving = new ArrayList<>();

    private boolean isUsable;

    Groups(EventLoop loop, ReconnectingSocket socket, Events events) {
        this.loop = loop;
        this.socket = socket;
        this.events = events;
    }

    List<Member> members(String bus) {
        Group group = byName.get(Names.ofGroup(bus));
        return group == null ? List.of() : group.members();
    }

    void join(Join wanted, CompletableFuture<Void> joined) {
        Group group = named(Names.ofGroup(wanted.bus()));
        group.join.set(new Join(group.name, wanted.last(), wanted.presence()), joined);
        resume(group);
    }

    /** @param bus the path by which the group was joined, or the one that its messages have had since a move */
    void leave(String bus, CompletableFuture<Void> left) {
        String path = Names.ofGroup(bus);
        Group group = byName.containsKey(path) ? byName.get(path) : at(path);
        if (group == null) {
            left.complete(null);
            return;
        }
        if (group.hasRole()) {
            throw Refusal.forbidden(
                    "A server has put this peer in " + Refusal.quote(path) + ", and only a server can take it out.");
        }
        byName.remove(group.name);
        sendLeave(group.name, left);
        group.join.close(new Refusal(409, "cancelled", "The group was left before it was joined."));
    }

    /** How many joins to announce, so that a role's live messages do not pass its history. Null if none has a history. */
    @Nullable
    Long firstJoins() {
        return all().stream().noneMatch(Group::wantsHistory)
                ? null
                : all().stream()
                        .filter(group -> group.wantsHistory() || !(group.hasRole() || group.join.isEmpty()))
                        .count();
    }

    /** False for a message that has been handed over before. */
    boolean isNew(PeerMessage message) {
        String bus = message.group();
        Group group = bus == null ? null : at(bus);
        return group == null || leaving.contains(group.name) || group.isNew(message);
    }

    /** @param frame news of the group that it names */
    void onFrame(Frame frame) {
        String name = requireNonNull(frame.text("group"), "group");
        if (frame.type().equals("joined")) {
            Group group = named(name);
            group.onJoined(frame.get("role", Role.class, Role.MEMBER));
            resume(group);
            return;
        }
        Group group = byName.get(name);
        if (group == null || (leaving.contains(name) && !group.hasRole())) {
            return;
        }
        switch (frame.type()) {
            case "left" -> end(group, listener -> listener.onLeft(name));
            case "error" -> {
                Refusal why = frame.toRefusal();
                end(group, listener -> listener.onEnded(name, why));
            }
            case "gap" -> events.tellIfRoom(0, listener -> listener.onGroupGap(name));
            case "moved" -> group.onMoved(requireNonNull(frame.text("bus"), "bus"));
            case "members" -> group.onMembers(Member.listIn(frame));
            case "presence" -> group.onPresence(frame.read(Presence.class));
            default -> Events.log.debug("Passing over a frame of the type {}", frame.type());
        }
    }

    /** The gateway has named every group in which the peer has a role. */
    void onJoinedEnd() {
        all().stream().filter(Group::awaitsRole).forEach(group -> end(group, listener -> listener.onLeft(group.name)));
    }

    void onUsable() {
        isUsable = true;
        all().forEach(this::resume);
    }

    void onSocketClosed() {
        isUsable = false;
        all().forEach(Group::onSocketClosed);
    }

    void onClientRefused(Refusal why) {
        for (Group group : all()) {
            group.join.failNew(why);
            group.dropIfUnused();
        }
    }

    void close(RuntimeException why) {
        isUsable = false;
        List<Group> closed = all();
        byName.clear();
        closed.forEach(group -> group.join.close(why));
    }

    private List<Group> all() {
        return List.copyOf(byName.values());
    }

    private Group named(String name) {
        return byName.computeIfAbsent(
                name, absent -> new Group(name, loop, socket, events, out -> byName.remove(name, out)));
    }

    private @Nullable Group at(String bus) {
        Group same = byName.get(bus);
        return same != null && same.bus().equals(bus)
                ? same
                : byName.values().stream()
                        .filter(group -> group.bus().equals(bus))
                        .findAny()
                        .orElse(null);
    }

    /**
     * A join waits for the role to be confirmed, or the peer's claim could bring it back into a group that it was put out of.
     * A history cannot wait, so that join is taken back if need be.
     */
    private void resume(Group group) {
        if (isUsable && (!group.awaitsRole() || group.wantsHistory())) {
            group.join.onUsable();
        }
    }

    private void end(Group group, Consumer<PeerListener> news) {
        if (group.forget()) {
            sendLeave(group.name, new CompletableFuture<>());
        }
        resume(group);
        events.tell(news);
    }

    /** A socket that ends has left its groups too. */
    private void sendLeave(String name, CompletableFuture<Void> left) {
        if (!isUsable) {
            left.complete(null);
            return;
        }
        leaving.add(name);
        socket.request(Json.frame("leave", Map.of("bus", name))).whenComplete((ok, failure) -> {
            leaving.remove(name);
            if (failure instanceof Refusal why && !why.isUnavailable()) {
                left.completeExceptionally(why);
            } else {
                left.complete(null);
            }
        });
    }
}
