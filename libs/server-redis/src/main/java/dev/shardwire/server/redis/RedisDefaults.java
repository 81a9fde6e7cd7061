package dev.shardwire.server.redis;

import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Defaults for Spring's own settings, below every other source. */
final class RedisDefaults implements EnvironmentPostProcessor {
    private static final Map<String, Object> DEFAULTS = Map.of(
            // These two bound connecting only; SilenceTimeout bounds the wait for a reply.
            "spring.data.redis.connect-timeout", "2s",
            "spring.data.redis.timeout", "2s",
            "spring.data.redis.repositories.enabled", "false",
            "management.endpoint.health.group.readiness.include", "readinessState,redisReached",
            // The store reports an outage once. Lettuce would report every attempt to end it.
            "logging.level.io.lettuce", "error");

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        environment.getPropertySources().addLast(new MapPropertySource("shardwireRedisDefaults", DEFAULTS));
    }
}
