package dev.shardwire.naming.registry;

/** How much the entries of one {@link Room} take. */
public final class Usage {
    private int entries;
    private int drained;
    private long bytes;

    public int entries() {
        return entries;
    }

    public int drained() {
        return drained;
    }

    /** Of their JSON. */
    public long bytes() {
        return bytes;
    }

    void add(Instance instance) {
        entries++;
        drained += instance.drained() ? 1 : 0;
        bytes += instance.details().sizeBytes();
    }

    void subtract(Instance instance) {
        entries--;
        drained -= instance.drained() ? 1 : 0;
        bytes -= instance.details().sizeBytes();
    }

    Usage copy() {
        Usage copy = new Usage();
        copy.entries = entries;
        copy.drained = drained;
        copy.bytes = bytes;
        return copy;
    }
}
