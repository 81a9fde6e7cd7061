package dev.shardwire.server.web.access;

/** What a token's {@code scope} claim can grant. No scope implies another. */
public final class Scopes {
    public static final String NAMING_READ = "naming:read";
    public static final String NAMING_WRITE = "naming:write";
    public static final String BUS_SUBSCRIBE = "bus:subscribe";
    public static final String BUS_PUBLISH = "bus:publish";
    public static final String BUS_ADMIN = "bus:admin";
    public static final String METRICS = "metrics";
    public static final String PEER = "peer";
    public static final String PEER_ADMIN = "peer:admin";
    public static final String SERVICE = "service";

    private Scopes() {}
}
