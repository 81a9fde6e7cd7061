package dev.shardwire.system.shared;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Suite;

/** The suites that tests share. Their limits and timeouts are small enough for a test to reach. */
public enum Setup {
    /** Two replicas of each service. */
    LOCAL_MODE {
        @Override
        Suite create() {
            Suite suite = Suite.of(2, 2, 2).mqtt();
            // Gateways that follow one replica learn of a peer together, so their tests need not wait for that.
            return suite.each(service -> service.naming(suite.naming(0)))
                    .set(Jar.NAMING, "shardwire.naming.grace", "4s")
                    .set(Jar.NAMING, "shardwire.limits.silence", "4s")
                    .set(Jar.BUS, "shardwire.bus.cursor-interval", "200ms")
                    .set(Jar.GATEWAY, "shardwire.redis.partitions", 4)
                    .set(Jar.GATEWAY, "shardwire.gateway.throttle.bytes-per-second", 0)
                    .set(Jar.GATEWAY, "shardwire.gateway.bags.timeout", "2s")
                    .set(Jar.GATEWAY, "shardwire.gateway.inbox.max-messages", MAX_INBOX_MESSAGES)
                    .set(Jar.GATEWAY, "shardwire.gateway.inbox.max-size", MAX_INBOX_BYTES + "B");
        }
    },

    /** One naming replica, one router and two gateways. Its classes are tagged slow, to spare quick runs its start. */
    TOKEN_MODE {
        @Override
        Suite create() {
            return Suite.of(1, 1, 2)
                    .tokenMode()
                    .set(Jar.NAMING, "shardwire.dns.port", DNS_PORT)
                    .set(Jar.NAMING, "shardwire.dns.services", "dug,Dug.Mixed,dug-many,dug-none,balanced,p2p-peer")
                    .mqtt()
                    .set(Jar.BUS, "shardwire.bus.max-keys", MAX_KEYS)
                    .set(Jar.GATEWAY, "shardwire.gateway.max-hosted-peers", 2)
                    .set(Jar.GATEWAY, "shardwire.gateway.max-prefixes", 2)
                    .set(Jar.GATEWAY, "shardwire.gateway.max-groups", 2)
                    .set(Jar.GATEWAY, "shardwire.gateway.max-ignored", 2)
                    .set(Jar.GATEWAY, "shardwire.gateway.bags.max-total-size", "8KB");
        }
    };

    public static final int MAX_INBOX_MESSAGES = 300;
    public static final int MAX_INBOX_BYTES = 2 << 20;
    public static final int MAX_KEYS = 1000;

    /** Of {@link #TOKEN_MODE}. */
    public static final int DNS_PORT = Ports.free();

    abstract Suite create();
}
