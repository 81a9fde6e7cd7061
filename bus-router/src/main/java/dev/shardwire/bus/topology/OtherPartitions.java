package dev.shardwire.bus.topology;

import java.util.List;
import java.util.Optional;

/** What an edit must know of the forests in the other partitions, with which it shares its limits and its root names. */
public interface OtherPartitions {
    List<Forest> forests();

    /**
     * The claim that keeps the root from them, which must still stand at the commit. Empty if there are no others.
     *
     * @throws Unclaimed if this replica has none
     */
    Optional<String> claimOn(NewRoot root);
}
