package dev.shardwire.gateway.communication;

/** Busy priorities share a sender's budget equally. Their order here only breaks ties. */
public enum Priority {
    ALERT(0),
    NORMAL(1),
    BULK(2);

    private final int code;

    Priority(int code) {
        this.code = code;
    }

    /** The first byte of a packet socket's frame. */
    public int code() {
        return code;
    }
}
