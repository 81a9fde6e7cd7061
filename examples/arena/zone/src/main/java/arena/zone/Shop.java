package arena.zone;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import java.util.stream.Stream;

/** Sells items. Each player's purse is a retained value on the bus, so it outlives the zone. */
final class Shop {
    private static final String PURSES = "/arena/purses";
    private static final List<Item> ITEMS = List.of(new Item("hat", 30), new Item("sword", 50), new Item("shield", 60));

    private record Item(String name, int price) {}

    record Purse(int gold, List<String> items) {
        static final Purse NEW = new Purse(100, List.of());
    }

    private final BusClient bus;

    Shop(BusClient bus) {
        this.bus = bus;
        bus.topology().create(PURSES).join();
    }

    Purse purseOf(String player) {
        return bus.retained().read(PURSES, "purse." + player).join().stream()
                .map(kept -> kept.data().as(Purse.class))
                .findAny()
                .orElse(Purse.NEW);
    }

    /** Nobody pays for an item twice, so a player who got no answer can safely ask again. */
    Purse buy(String player, String wanted) {
        Item item = ITEMS.stream()
                .filter(offer -> offer.name.equals(wanted))
                .findAny()
                .orElseThrow(() -> new ResponderError("no-such-item", "The shop does not sell that."));
        Purse before = purseOf(player);
        if (before.items.contains(item.name)) {
            return before;
        }
        if (before.gold < item.price) {
            throw new ResponderError("too-poor", "The " + item.name + " costs " + item.price + " gold.");
        }
        Purse after = new Purse(
                before.gold - item.price,
                Stream.concat(before.items.stream(), Stream.of(item.name)).toList());
        bus.publish(Publication.of(PURSES, "purse." + player, RawJson.of(after))
                        .within(PURSES)
                        .retain(1))
                .join();
        return after;
    }
}
