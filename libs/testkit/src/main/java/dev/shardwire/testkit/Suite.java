package dev.shardwire.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A Redis and any number of replicas of each service, wired to each other.
 *
 * <pre>{@code
 * @AutoClose
 * static final Suite suite = Suite.of(1, 2, 0).set(Jar.BUS, "shardwire.bus.log.max-age", "1m").start();
 * }</pre>
 */
public final class Suite implements AutoCloseable {
    private final @Nullable TestRedis redis;
    private final Tokens tokens = Tokens.withRandomSecret();
    private final List<Service> services = new ArrayList<>();

    private Suite(@Nullable TestRedis redis, int namingReplicas, int routers, int gateways) {
        this.redis = redis;
        add(Jar.NAMING, namingReplicas);
        add(Jar.BUS, routers);
        add(Jar.GATEWAY, gateways);
        if (namingReplicas > 0) {
            Service[] naming = replicas(Jar.NAMING).toArray(Service[]::new);
            each(service -> service.naming(naming));
        }
    }

    /** A suite in local mode, of which only Redis runs yet. */
    public static Suite of(int namingReplicas, int routers, int gateways) {
        var redis = TestRedis.start();
        return new Suite(redis, namingReplicas, routers, gateways).each(service -> service.redis(redis));
    }

    /** A suite in local mode on a cluster, which the caller closes. No service runs yet. */
    public static Suite on(TestCluster cluster, int namingReplicas, int routers, int gateways) {
        return new Suite(null, namingReplicas, routers, gateways).each(service -> service.redis(cluster));
    }

    /** Makes every service ask for tokens, which {@link #tokens} mints. */
    public Suite tokenMode() {
        return each(service -> service.tokenMode(tokens));
    }

    /** Makes every router take MQTT over TCP. */
    public Suite mqtt() {
        replicas(Jar.BUS).forEach(Service::mqtt);
        return this;
    }

    public Suite set(String property, Object value) {
        return set(Map.of(property, value));
    }

    public Suite set(Map<String, ?> properties) {
        return each(service -> service.set(properties));
    }

    public Suite set(Jar jar, String property, Object value) {
        replicas(jar).forEach(service -> service.set(property, value));
        return this;
    }

    public Suite each(Consumer<Service> action) {
        services.forEach(action);
        return this;
    }

    /** Starts all services side by side, and waits until they are healthy and connected. */
    public Suite start() {
        try {
            Service.startAll(services);
            return this;
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** Waits until every naming replica lists all routers and gateways, and the gateways are connected to the others. */
    public Suite awaitRegistered() {
        for (Service naming : replicas(Jar.NAMING)) {
            Http http = naming.asksForTokens() ? naming.http().token(tokens.admin()) : naming.http();
            for (Jar jar : List.of(Jar.BUS, Jar.GATEWAY)) {
                String path = "/v1/services/" + jar.module();
                int expected = replicas(jar).size();
                Wait.until(
                        jar.module() + " to register",
                        () -> http.get(path).json().path("instances").size() >= expected);
            }
            naming.awaitConnected();
        }
        return this;
    }

    public TestRedis redis() {
        return Objects.requireNonNull(redis, "This suite runs on a cluster");
    }

    public Tokens tokens() {
        return tokens;
    }

    public Service naming(int replica) {
        return replicas(Jar.NAMING).get(replica);
    }

    public Service bus(int replica) {
        return replicas(Jar.BUS).get(replica);
    }

    public Service gateway(int replica) {
        return replicas(Jar.GATEWAY).get(replica);
    }

    public List<Service> replicas(Jar jar) {
        return services.stream().filter(service -> service.jar() == jar).toList();
    }

    public List<Service> services() {
        return List.copyOf(services);
    }

    @Override
    public void close() {
        services.forEach(Service::close);
        if (redis != null) {
            redis.close();
        }
    }

    private void add(Jar jar, int replicas) {
        for (int i = 0; i < replicas; i++) {
            services.add(Service.of(jar));
        }
    }
}
