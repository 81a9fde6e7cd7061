package dev.shardwire.gateway.redis;

import dev.shardwire.server.redis.Keyspace;
import dev.shardwire.server.redis.Retention;
import dev.shardwire.server.redis.Script;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** How the gateway keeps its data in Redis. */
@Configuration(proxyBeanMethods = false)
class Layout {
    private static final String TALLY = "gateway/redis/tally.lua";

    @Bean
    Keyspace keyspace() {
        return new Keyspace("gateway", 3)
                .partitioned()
                .withUsage(Script.QUOTA, TALLY, "gateway/redis/room.lua", "gateway/redis/usage.lua")
                .migratingFrom(1, Script.QUOTA, TALLY, "gateway/redis/migrate-1.lua")
                .migratingFrom(2, Script.QUOTA, TALLY, "gateway/redis/peers.lua", "gateway/redis/migrate-2.lua");
    }

    /** The log only says what changed. A gateway that misses some of it reads the peers that it needs again. */
    @Bean
    Retention retention() {
        return new Retention(Duration.ofMinutes(5), 8 << 20);
    }
}
