package dev.shardwire.cloud;

import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** The view is in memory and current, so the load balancer's cache could only hand out instances that have left. */
final class LoadBalancerDefaults implements EnvironmentPostProcessor {
    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        String cache = "spring.cloud.loadbalancer.cache.enabled";
        if (environment.getProperty("shardwire.discovery.enabled", Boolean.class, true)
                && !environment.containsProperty(cache)) {
            environment.getPropertySources().addLast(new MapPropertySource("shardwire", Map.of(cache, false)));
        }
    }
}
