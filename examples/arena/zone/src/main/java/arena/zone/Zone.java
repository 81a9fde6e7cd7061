package arena.zone;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;

/** A zone server. It holds no player's socket: the gateways bring it their messages and calls over its bus. */
public final class Zone {
    /** What a gateway passes on. The gateway vouches for the sender, but the data is whatever the player likes. */
    record FromPlayer(String sender, String prefix, JsonNode data) {}

    private final Field field = new Field();
    private final BusClient bus;
    private final Shop shop;
    private final String path;

    private Zone(BusClient bus, String path) {
        this.bus = bus;
        this.path = path;
        shop = new Shop(bus);
    }

    public static void main(String[] arguments) {
        if (arguments.length != 2) {
            throw new IllegalArgumentException("Give the zone's name and the naming service's URL.");
        }
        String name = arguments[0];
        String token = System.getenv("ARENA_TOKEN");
        NamingClient naming = NamingClient.to(URI.create(arguments[1]))
                .token(() -> token)
                .watch("bus-router")
                .start();
        BusClient bus = BusClient.discover(naming).token(() -> token).start();
        Runtime.getRuntime().addShutdownHook(new Thread(naming::close));

        Zone zone = new Zone(bus, "/arena/zones/" + name);
        zone.open();
        // Last, since the lobby sends players as soon as it sees the entry. It needs no address, as it opens no port.
        naming.register(Registration.of("zone", name)).join();
        Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(zone::tick, 0, 50, MILLISECONDS);
        System.out.println(name + " is open.");
    }

    private void open() {
        bus.topology().create(path).join();
        bus.subscribe(path, "p2p.group", message -> onMessage(message.data().as(FromPlayer.class)))
                .ready()
                .join();
        // One call at a time, so that no gold is spent twice.
        bus.serve(path, "p2p.request", 1, request -> onCall(request.data().as(FromPlayer.class)))
                .ready()
                .join();
    }

    private void onMessage(FromPlayer message) {
        if (!message.prefix.equals("GOTO")) {
            return;
        }
        if (!field.has(message.sender)) {
            field.enter(message.sender, shop.purseOf(message.sender));
        }
        JsonNode goal = message.data;
        field.steer(message.sender, goal.path("x").asDouble(0), goal.path("y").asDouble(0));
    }

    private Shop.Purse onCall(FromPlayer call) {
        if (!call.prefix.equals("BUY")) {
            throw new ResponderError("unknown-call", "A zone answers only BUY.");
        }
        Shop.Purse purse = shop.buy(call.sender, call.data.asString(""));
        field.equip(call.sender, purse);
        return purse;
    }

    /** The state is stored nowhere, and a player on a slow link gets only the latest. */
    private void tick() {
        RawJson state = RawJson.of(Map.of("prefix", "STATE", "sender", path, "data", field.step()));
        bus.publish(Publication.of(path, "p2p.group", state).within(path).replacing("state"));
    }
}
