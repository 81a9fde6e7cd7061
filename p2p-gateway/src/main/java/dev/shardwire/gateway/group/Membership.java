package dev.shardwire.gateway.group;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The groups of one socket. */
public final class Membership {
    private final Groups groups;
    private final Member member;
    private final int maxGroups;
    private final Map<BusPath, Groups.Group> joined = new HashMap<>();

    /** Where the member was last told that a joined bus is. */
    private final Map<BusPath, BusPath> movedTo = new HashMap<>();

    /** A message to a bus above two of the joined ones comes through both. */
    private final Copies copies = new Copies();

    Membership(Groups groups, Member member, int maxGroups) {
        this.groups = groups;
        this.member = member;
        this.maxGroups = maxGroups;
    }

    /** Once it completes, the member gets every later message. Make no other call until then. */
    public CompletableFuture<Void> join(BusPath path) {
        if (joined.size() >= maxGroups && !joined.containsKey(path)) {
            throw Refusal.tooMany(
                    "A socket joins at most " + maxGroups + " groups (shardwire.gateway.max-groups). Leave one first.");
        }
        return groups.find(path).thenAccept(group -> {
            if (!group.equals(joined.get(path))) {
                removeFromGroup(path);
                joined.put(path, group);
                group.add(new Groups.Joined(this, path));
                // The member may have been told that the bus which it had under this path has moved away.
                locate(path, path);
            }
        });
    }

    public void leave(BusPath path) {
        movedTo.remove(path);
        removeFromGroup(path);
    }

    private void removeFromGroup(BusPath path) {
        Groups.Group group = joined.remove(path);
        if (group != null) {
            group.remove(new Groups.Joined(this, path));
        }
    }

    public void leaveAll() {
        List.copyOf(joined.keySet()).forEach(this::leave);
    }

    Member member() {
        return member;
    }

    /** Only with this can a client tell which of its groups a message is for, as it must once it has left one. */
    void locate(BusPath path, BusPath bus) {
        if (!bus.equals(movedTo.getOrDefault(path, path))) {
            movedTo.put(path, bus);
            member.onGroupMoved(path, bus);
        }
    }

    void offer(BusPath path, String routerId, GroupMessage message) {
        Copies.Verdict verdict = joined.size() > 1 ? copies.see(routerId) : Copies.Verdict.FIRST;
        if (verdict == Copies.Verdict.COPY) {
            return;
        }
        // A gap is the honest answer where delivering might deliver twice.
        boolean mayBeCopy = verdict == Copies.Verdict.UNKNOWN
                && joined.keySet().stream()
                        .anyMatch(
                                other -> !other.equals(path) && message.group().isPrefixOf(other));
        if (mayBeCopy || !member.onGroupMessage(message)) {
            member.onGap(path);
        }
    }
}
