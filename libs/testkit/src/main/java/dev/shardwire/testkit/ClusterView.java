package dev.shardwire.testkit;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * What one node believes of its cluster. Two nodes agree if their views are equal.
 *
 * @param masterPortsByFirstSlot the owner of each range of slots
 * @param masterIdsByPort whom each node replicates, or {@code -} for a master
 */
record ClusterView(NavigableMap<Integer, Integer> masterPortsByFirstSlot, Map<Integer, String> masterIdsByPort) {
    private static final int ADDRESS = 1;
    private static final int MASTER_ID = 3;
    private static final int FIRST_RANGE = 8;

    static ClusterView of(TestRedis node) {
        var view = new ClusterView(new TreeMap<>(), new TreeMap<>());
        node.text("CLUSTER", "NODES").lines().forEach(line -> view.add(List.of(line.split(" ", -1))));
        return view;
    }

    List<Integer> masterPorts() {
        return masterPortsByFirstSlot.values().stream().distinct().toList();
    }

    int masterPortOf(int slot) {
        return Objects.requireNonNull(masterPortsByFirstSlot.floorEntry(slot)).getValue();
    }

    private void add(List<String> fields) {
        int port = Integer.parseInt(fields.get(ADDRESS).replaceAll(".*:(\\d+)@.*", "$1"));
        masterIdsByPort.put(port, fields.get(MASTER_ID));
        for (String range : fields.subList(FIRST_RANGE, fields.size())) {
            boolean marksAMove = range.startsWith("[");
            if (!marksAMove) {
                masterPortsByFirstSlot.put(Integer.parseInt(range.split("-", -1)[0]), port);
            }
        }
    }
}
