package dev.shardwire.bench.ours;

import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Processes;
import dev.shardwire.bench.measure.Recording;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Tokens;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A fresh Redis and one replica of each given service, with the shipped settings. */
public final class Deployment implements Servers {
    private final Shipped shipped = Shipped.read();
    private final Path redisFolder = Project.newFolder("redis");
    private final int port = Ports.free();
    private final Map<Jar, Service> services = new LinkedHashMap<>();
    private final List<String> jvmFlags;
    private final Child redis;

    /** Starts only Redis. The first service is the one under test. */
    public Deployment(Options options, Jar... jars) {
        jvmFlags = shipped.jvmFlags(options.jvmFlags());
        if (options.jfr()) {
            jvmFlags.addAll(Recording.JVM_FLAGS);
        }
        for (Jar jar : jars) {
            services.put(
                    jar, Service.of(jar).set("spring.data.redis.port", port).set(options.settings()));
        }
        if (services.containsKey(Jar.NAMING)) {
            services.values().forEach(service -> service.naming(service(Jar.NAMING)));
        }
        // Always a process, never the tests' container: its CPU is part of our figures.
        List<String> command = new ArrayList<>(shipped.redisCommand());
        command.addAll(List.of("--bind", Ports.HOST, "--port", "" + port, "--dir", "" + redisFolder));
        redis = Processes.start(
                "redis", new ProcessBuilder(command), child -> child.log().contains("Ready to accept"));
    }

    public Deployment set(String property, Object value) {
        services.values().forEach(service -> service.set(property, value));
        return this;
    }

    public Deployment tokenMode(Tokens tokens) {
        services.values().forEach(service -> service.tokenMode(tokens));
        return this;
    }

    public Deployment jvmFlag(String flag) {
        jvmFlags.add(flag);
        return this;
    }

    /** Starts the services without a class archive, which takes longer to make than it saves and only hastens a start. */
    public Deployment start() {
        try {
            services.forEach((jar, service) ->
                    service.launch(Image.command(jvmFlags, Image.of(jar).jar())));
            services.values().forEach(Service::awaitHealthy);
            return this;
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    public Service service(Jar jar) {
        Service service = services.get(jar);
        if (service == null) {
            throw new IllegalArgumentException(jar + " is not deployed");
        }
        return service;
    }

    /** The reply as text, which is empty for nil. */
    public String askRedis(String... command) {
        var cli = new ProcessBuilder("redis-cli", "-e", "-h", Ports.HOST, "-p", "" + port);
        cli.command().addAll(List.of(command));
        return Child.run("redis-cli", cli).strip();
    }

    @Override
    public Map<String, Long> pids() {
        Map<String, Long> pids = new LinkedHashMap<>();
        services.forEach((jar, service) -> pids.put(jar.module(), service.pid()));
        pids.put("redis", redis.pid());
        return pids;
    }

    @Override
    public OptionalLong profiled() {
        return services.values().stream().mapToLong(Service::pid).findFirst();
    }

    @Override
    public void close() {
        services.values().forEach(Service::close);
        redis.close();
        Project.delete(redisFolder);
    }
}
