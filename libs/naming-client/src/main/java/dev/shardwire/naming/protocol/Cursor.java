package dev.shardwire.naming.protocol;

/** A point in the registry's history. Later points sort higher, across epochs too. */
public record Cursor(String epoch, long revision) implements Comparable<Cursor> {
    @Override
    public int compareTo(Cursor other) {
        int byEpoch = epoch.compareTo(other.epoch);
        return byEpoch != 0 ? byEpoch : Long.compare(revision, other.revision);
    }
}
