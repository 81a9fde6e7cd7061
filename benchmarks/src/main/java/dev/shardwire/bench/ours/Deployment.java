package dev.shardwire.bench.ours;

import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Recording;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Tokens;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A fresh Redis and a replica of each given service, with the shipped settings. */
public final class Deployment implements Servers {
    private final RedisServers redis;
    private final List<Service> services;
    private final List<String> jvmFlags;

    /** Starts only Redis. The first service is the one under test. */
    public Deployment(Options options, Jar... jars) {
        this(options, new OneRedis(), jars);
    }

    /** Takes this Redis over, and stops it in the end. A service that is given twice gets two replicas. */
    public Deployment(Options options, RedisServers redis, Jar... jars) {
        this.redis = redis;
        jvmFlags = Shipped.read().jvmFlags(options.jvmFlags());
        if (options.jfr()) {
            jvmFlags.addAll(Recording.JVM_FLAGS);
        }
        services = Stream.of(jars)
                .map(jar -> Service.of(jar).set(redis.settings()).set(options.settings()))
                .toList();
        if (!replicas(Jar.NAMING).isEmpty()) {
            services.forEach(service -> service.naming(service(Jar.NAMING)));
        }
    }

    public Deployment set(String property, Object value) {
        services.forEach(service -> service.set(property, value));
        return this;
    }

    public Deployment tokenMode(Tokens tokens) {
        services.forEach(service -> service.tokenMode(tokens));
        return this;
    }

    public Deployment jvmFlag(String flag) {
        jvmFlags.add(flag);
        return this;
    }

    /** Starts the services without a class archive, which takes longer to make than it saves and only hastens a start. */
    public Deployment start() {
        try {
            services.forEach(service -> service.launch(
                    Image.command(jvmFlags, Image.of(service.jar()).jar())));
            services.forEach(Service::awaitHealthy);
            return this;
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** Its first replica. */
    public Service service(Jar jar) {
        return replicas(jar).stream()
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(jar + " is not deployed"));
    }

    public List<Service> replicas(Jar jar) {
        return services.stream().filter(service -> service.jar() == jar).toList();
    }

    /** What the figures call a service's replica, counted from 0. */
    public static String nameOf(Jar jar, int replica) {
        return replica == 0 ? jar.module() : jar.module() + "-" + (replica + 1);
    }

    @Override
    public Map<String, Long> pids() {
        Map<String, Long> pids = new LinkedHashMap<>();
        for (Service service : services) {
            pids.put(nameOf(service.jar(), replicas(service.jar()).indexOf(service)), service.pid());
        }
        pids.putAll(redis.pids());
        return pids;
    }

    @Override
    public OptionalLong profiled() {
        return services.stream().mapToLong(Service::pid).findFirst();
    }

    @Override
    public void close() {
        services.forEach(Service::close);
        redis.close();
    }
}
