package dev.shardwire.wire.socket;

/** A connection whose other end can be slowed. Any thread may call it. */
public interface Paced {
    void setReading(boolean reading);

    long unsentBytes();

    /** Calls back once all that is queued now has been handed to the operating system, or never will be. */
    void whenWritten(WireSocket.Written callback);
}
