package dev.shardwire.naming.sync;

/** Where a watcher's frames go. */
public interface Outlet {
    /** The array may be shared with other outlets. */
    void send(byte[] frame);

    long unsentBytes();

    /** Calls back on the replica's thread once all that was sent has left; never, if the socket closes first. */
    void whenWritten(Runnable callback);
}
