package dev.shardwire.testkit;

import java.util.List;

/** Where {@code redis-server} processes run. Paths are relative to a scratch folder that ends with the host. */
interface RedisHost extends AutoCloseable {
    /** A server on this host is reached on the same loopback port from inside and outside. */
    static RedisHost open(List<Integer> ports) {
        return ContainerRedisHost.dockerAnswers() ? new ContainerRedisHost(ports) : new LocalRedisHost();
    }

    void launch(int port, List<String> arguments);

    void signal(int port, String signal);

    void awaitExit(int port);

    String log(int port);

    void shell(String script);

    byte[] read(String path);

    void write(String path, byte[] content);

    @Override
    void close();
}
