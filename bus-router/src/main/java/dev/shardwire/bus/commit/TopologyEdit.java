package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.Creations;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Reshaper;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.json.Json;
import java.util.List;

/** What a topology request plans with. It reads the forest, and collects the changes for one log entry. */
public final class TopologyEdit {
    private final Forest forest;
    private final Reshaper reshaper;
    private final Creations creations;
    private final Write write;

    private record Announcement(String id, String oldPath, String newPath) {}

    TopologyEdit(Forest forest, Reshaper reshaper, Creations creations, long nowMicros) {
        this.forest = forest;
        this.reshaper = reshaper;
        this.creations = creations;
        write = new Write(nowMicros);
        write.reliesOn().add(ChangeKind.SHAPED);
    }

    public Forest forest() {
        return forest;
    }

    public Reshaper reshaper() {
        return reshaper;
    }

    public Creations creations() {
        return creations;
    }

    public void change(List<Change> changes) {
        write.batch().changes().addAll(changes);
        if (changes.stream().anyMatch(change -> !(change instanceof Change.BandwidthChanged))) {
            write.marks().add(ChangeKind.MOVED);
        }
    }

    /** Makes the move, and announces it once in each tree that there is afterwards. */
    public void move(Reshaper.Move move) {
        change(List.of(new Change.Placed(move.state())));
        Bus bus = move.bus();
        byte[] data = Json.bytes(
                new Announcement(bus.id(), bus.path().text(), move.newPath().text()));
        Bus newParent = move.parent();
        if (newParent != null) {
            announce(Topics.ATTACHED, move.newPath(), newParent.root().path(), data);
        } else {
            announce(
                    Topics.DETACHED,
                    requireNonNull(bus.parent()).path(),
                    bus.root().path(),
                    data);
            announce(Topics.DETACHED, move.newPath(), move.newPath(), data);
        }
    }

    Write finish() {
        write.batch().changes().addAll(creations.changes());
        if (!write.batch().changes().isEmpty()) {
            write.marks().add(ChangeKind.SHAPED);
        }
        return write;
    }

    private void announce(String topic, BusPath sender, BusPath root, byte[] data) {
        write.batch().add(new LoggedMessage(new Envelope(topic, sender, 0, new Audience.Subtree(root)), data, null));
    }
}
