package dev.shardwire.peer.client;

/**
 * A group to join.
 *
 * @param bus its path
 * @param last how many messages of its history come first, up to 1,000
 * @param presence whether to follow its members
 */
public record Join(String bus, int last, boolean presence) {
    public static Join of(String bus) {
        return new Join(bus, 0, false);
    }

    public Join withLast(int count) {
        return new Join(bus, count, presence);
    }

    public Join withPresence() {
        return new Join(bus, last, true);
    }
}
