package dev.shardwire.testkit;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Hands out loopback ports that stay this JVM's own, also while the server on one is down. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    // Below the ephemeral range, so that no outgoing connection takes a port during a restart.
    private static final int FIRST = 12_000;
    private static final int LAST = 26_000;

    /** Byte n of this file is locked by the JVM that owns port n, until that JVM ends. */
    private static final FileChannel CLAIMS = Unchecked.get(() -> FileChannel.open(
            Path.of(System.getProperty("java.io.tmpdir"), "shardwire-ports-" + System.getProperty("user.name")),
            CREATE,
            WRITE));

    private static final Map<Integer, FileLock> claimed = new HashMap<>();

    private Ports() {}

    public static int free() {
        return freeRange(1);
    }

    /** The first of so many in a row. */
    public static synchronized int freeRange(int count) {
        for (int attempt = 0; attempt < 1_000; attempt++) {
            int first = ThreadLocalRandom.current().nextInt(FIRST, LAST);
            if (IntStream.range(first, first + count).allMatch(port -> !claimed.containsKey(port) && claim(port))) {
                return first;
            }
        }
        throw new IllegalStateException("No free port between " + FIRST + " and " + LAST);
    }

    static InetSocketAddress address(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    static Socket connect(int port) throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port);
    }

    private static boolean claim(int port) {
        try (var probe = new ServerSocket()) {
            FileLock lock = CLAIMS.tryLock(port, 1, false);
            if (lock == null) {
                return false;
            }
            claimed.put(port, lock);
            probe.bind(address(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
