package arena.lobby;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Topology;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.peer.client.Member;
import dev.shardwire.wire.ResponderError;
import java.util.List;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Puts players in zones. The gateways remember who is where, so the lobby can restart at any time. */
@Component
final class Zones {
    private static final String PARENT = "/arena/zones";
    private static final int CAPACITY = 50;

    private final NamingClient naming;
    private final BusClient bus;
    private final GatewayAdmin gateway;

    Zones(NamingClient naming, BusClient bus, GatewayAdmin gateway) {
        this.naming = naming;
        this.bus = bus;
        this.gateway = gateway;
        bus.topology().create(PARENT).join();
    }

    /** Fills one zone before the next, so that players meet. Gives the path of the zone's bus. */
    synchronized String place(String player) {
        String chosen = running().stream()
                .filter(zone -> hasRoom(zone, player))
                .findFirst()
                .orElseThrow(() -> new ResponderError("no-zone", "No zone has room."));
        gateway.addMember(chosen, player).join();
        all().stream()
                .filter(zone -> !zone.equals(chosen))
                .forEach(zone -> gateway.removeMember(zone, player).join());
        return chosen;
    }

    /** The registry drops a killed zone after 2 s. Looking again and again also makes up for a move that failed. */
    @Scheduled(fixedDelay = 500)
    void rescue() {
        List<String> running = running();
        for (String zone : all()) {
            if (!running.isEmpty() && !running.contains(zone)) {
                membersOf(zone).stream().filter(Member::online).forEach(member -> place(member.id()));
            }
        }
    }

    private boolean hasRoom(String zone, String player) {
        return membersOf(zone).stream()
                        .filter(other -> other.online() && !other.id().equals(player))
                        .count()
                < CAPACITY;
    }

    private List<Member> membersOf(String zone) {
        return gateway.members(zone).join();
    }

    private List<String> running() {
        return naming.view().instances("zone").stream()
                .map(zone -> PARENT + "/" + zone.id())
                .sorted()
                .toList();
    }

    /** A zone's bus stays when its server dies. */
    private List<String> all() {
        return bus.topology().buses(PARENT).join().stream()
                .map(Topology.Bus::path)
                .filter(path -> !path.equals(PARENT))
                .toList();
    }
}
