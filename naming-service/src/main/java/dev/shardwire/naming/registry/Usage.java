package dev.shardwire.naming.registry;

/** How much the entries of one {@link Room} take. */
public final class Usage {
    private int entries;
    private long bytes;

    public int entries() {
        return entries;
    }

    /** Of their JSON. */
    public long bytes() {
        return bytes;
    }

    void add(Instance instance) {
        entries++;
        bytes += instance.details().json().length;
    }

    void subtract(Instance instance) {
        entries--;
        bytes -= instance.details().json().length;
    }

    Usage copy() {
        Usage copy = new Usage();
        copy.entries = entries;
        copy.bytes = bytes;
        return copy;
    }
}
