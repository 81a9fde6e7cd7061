package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;

/** Passes commands on to a Redis on loopback, with a text in them replaced by another of the same length. */
final class RewritingProxy implements AutoCloseable {
    private final InetAddress loopback = InetAddress.getLoopbackAddress();
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    RewritingProxy(int redisPort, String text, String replacement) throws IOException {
        this(ServerSocketFactory.getDefault(), redisPort, text, replacement);
    }

    private RewritingProxy(ServerSocketFactory sockets, int redisPort, String text, String replacement)
            throws IOException {
        listener = sockets.createServerSocket(0, 0, loopback);
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                var redis = new Socket(loopback, redisPort);
                inBackground(() -> redis.getInputStream().transferTo(client.getOutputStream()));
                inBackground(() -> {
                    try (client;
                            redis) {
                        rewrite(client, redis, text, replacement);
                    }
                    return null;
                });
            }
        });
    }

    /** Changes nothing but the transport, since not every build of Redis has TLS. */
    static RewritingProxy withTls(SSLContext tls, int redisPort) throws IOException {
        return new RewritingProxy(tls.getServerSocketFactory(), redisPort, "", "");
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }

    /** Line by line, so that no text is cut in two. Every command ends with a line. */
    private static void rewrite(Socket client, Socket redis, String text, String replacement) throws IOException {
        var commands = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
        var line = new StringBuilder();
        for (int next = commands.read(); next >= 0; next = commands.read()) {
            line.append((char) next);
            if (next == '\n') {
                redis.getOutputStream()
                        .write(line.toString().replace(text, replacement).getBytes(ISO_8859_1));
                line.setLength(0);
            }
        }
    }

    /** A task ends when its socket closes. */
    private void inBackground(Callable<?> task) {
        var unused = threads.submit(task);
    }
}
