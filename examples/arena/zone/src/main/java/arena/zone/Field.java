package arena.zone;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The rules of movement. A player says only where it wants to go, so nobody can jump or outrun the others. */
final class Field {
    private static final double WIDTH = 800;
    private static final double HEIGHT = 520;
    private static final double STRIDE = 12;
    private static final int MAX_SILENT_TICKS = 40;

    private record Point(double x, double y) {}

    record Figure(String name, long x, long y, Shop.Purse purse) {}

    private static final class Player {
        Point at = new Point(WIDTH / 2, HEIGHT / 2);
        Point goal = at;
        Shop.Purse purse = Shop.Purse.NEW;
        int silentTicks;
    }

    private final Map<String, Player> players = new TreeMap<>();

    synchronized boolean has(String name) {
        return players.containsKey(name);
    }

    synchronized void enter(String name, Shop.Purse purse) {
        players.put(name, new Player());
        equip(name, purse);
    }

    synchronized void equip(String name, Shop.Purse purse) {
        Player player = players.get(name);
        if (player != null) {
            player.purse = purse;
        }
    }

    synchronized void steer(String name, double x, double y) {
        Player player = players.get(name);
        if (player != null) {
            player.goal = new Point(within(x, WIDTH), within(y, HEIGHT));
            player.silentTicks = 0;
        }
    }

    /** Moves everybody by one tick, and drops those who have gone silent. */
    synchronized List<Figure> step() {
        players.values().removeIf(player -> ++player.silentTicks > MAX_SILENT_TICKS);
        return players.entrySet().stream()
                .map(entry -> walk(entry.getKey(), entry.getValue()))
                .toList();
    }

    private static Figure walk(String name, Player player) {
        double dx = player.goal.x - player.at.x;
        double dy = player.goal.y - player.at.y;
        double share = Math.min(1, STRIDE / Math.hypot(dx, dy));
        player.at = new Point(player.at.x + dx * share, player.at.y + dy * share);
        return new Figure(name, Math.round(player.at.x), Math.round(player.at.y), player.purse);
    }

    private static double within(double value, double max) {
        return value > 0 ? Math.min(value, max) : 0;
    }
}
