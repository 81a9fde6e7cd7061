package arena.lobby;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.wire.ResponderError;
import jakarta.annotation.PostConstruct;
import org.springframework.stereotype.Component;

/** The group that every player joins. The gateways run its chat and member list, and the lobby answers its calls. */
@Component
record Hall(BusClient bus, GatewayAdmin gateway, Zones zones) {
    static final String PATH = "/arena/hall";

    /** The gateway vouches for the sender. */
    record Call(String sender, String prefix) {}

    @PostConstruct
    void open() {
        bus.topology().create(PATH).join();
        gateway.setHistory(PATH, 50).join();
        bus.serve(PATH, "p2p.request", request -> onCall(request.data().as(Call.class)))
                .ready()
                .join();
    }

    private String onCall(Call call) {
        if (!call.prefix.equals("PLAY")) {
            throw new ResponderError("unknown-call", "The lobby answers only PLAY.");
        }
        return zones.place(call.sender);
    }
}
