package dev.shardwire.bus.queue;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A session's queue gets other patterns. */
public record PatternChange(String queueId, List<String> added, List<String> removed) {
    public static PatternChange between(WorkQueue before, WorkQueue after) {
        return new PatternChange(
                after.id(), without(after.patterns(), before.patterns()), without(before.patterns(), after.patterns()));
    }

    private static List<String> without(List<String> all, List<String> others) {
        Set<String> left = new LinkedHashSet<>(all);
        others.forEach(left::remove);
        return List.copyOf(left);
    }
}
