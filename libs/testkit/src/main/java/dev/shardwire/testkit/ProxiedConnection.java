package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** One connection through a {@link FaultyProxy}. A fault set here touches no other connection. */
public final class ProxiedConnection {
    private static final int CHUNK_BYTES = 16 * 1024;

    private enum Fault {
        NONE,
        HOLD,
        SWALLOW,
        DROP_REPLIES,
        CUT_AT_REPLY
    }

    private final Socket client;
    private final Socket server;
    private volatile Fault fault = Fault.NONE;
    private volatile int bytesPerSecond = Integer.MAX_VALUE;
    private volatile boolean lostBytes;
    private volatile String firstSent = "";
    private volatile String lastSent = "";

    ProxiedConnection(Socket client, Socket server) {
        this.client = client;
        this.server = server;
    }

    /** Discards bytes in both directions, and tells neither side when the other closes. */
    public void swallow() {
        fault = Fault.SWALLOW;
    }

    /** Passes requests on, and discards what the server sends. */
    public void dropReplies() {
        fault = Fault.DROP_REPLIES;
    }

    /** Stops passing bytes on but loses none: they follow after {@link #heal}. */
    public void hold() {
        fault = Fault.HOLD;
    }

    public void slowDown(int bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /** Closes both sides. */
    public void cut() {
        Unchecked.run(client::close);
        Unchecked.run(server::close);
    }

    /** Ends its faults. TCP never delivers a stream with a hole, so a link that has lost bytes is cut. */
    public synchronized void heal() {
        if (lostBytes) {
            cut();
        }
        fault = Fault.NONE;
        bytesPerSecond = Integer.MAX_VALUE;
    }

    public boolean isOpen() {
        return !client.isClosed() && !server.isClosed();
    }

    /** Whether this ASCII text is among the first or the latest 16 KiB that the client sent. */
    public boolean carried(String text) {
        return firstSent.contains(text) || lastSent.contains(text);
    }

    void cutAtNextReply() {
        fault = Fault.CUT_AT_REPLY;
    }

    /** The observer sees each piece of a request before the server does. */
    void start(BiConsumer<ProxiedConnection, String> requestObserver) {
        FaultyProxy.daemon(() -> pump(client, server, requestObserver));
        FaultyProxy.daemon(() -> pump(server, client, requestObserver));
    }

    private void pump(Socket from, Socket to, BiConsumer<ProxiedConnection, String> requestObserver) {
        boolean isReply = from == server;
        byte[] chunk = new byte[CHUNK_BYTES];
        try {
            from.setTcpNoDelay(true);
            for (int length; (length = from.getInputStream().read(chunk)) >= 0; ) {
                if (!isReply) {
                    String sent = new String(chunk, 0, length, ISO_8859_1);
                    remember(sent);
                    requestObserver.accept(this, sent);
                }
                forward(chunk, length, to, isReply);
            }
        } catch (IOException ended) {
            // A reset ends the link as a close does.
        }
        awaitRelease();
        if (passes(isReply)) {
            cut();
        } else {
            Unchecked.run(from::close);
        }
    }

    private void forward(byte[] chunk, int length, Socket to, boolean isReply) throws IOException {
        for (int at = 0; at < length; ) {
            int rate = bytesPerSecond;
            int piece = Math.min(length - at, Math.max(1, rate / 50));
            if (rate != Integer.MAX_VALUE) {
                Unchecked.run(() -> TimeUnit.MICROSECONDS.sleep(piece * 1_000_000L / rate));
            }
            awaitRelease();
            if (passes(isReply)) {
                to.getOutputStream().write(chunk, at, piece);
            }
            at += piece;
        }
    }

    private synchronized boolean passes(boolean isReply) {
        if (isReply && fault == Fault.CUT_AT_REPLY) {
            cut();
        }
        boolean lost = fault == Fault.SWALLOW || (isReply && fault == Fault.DROP_REPLIES);
        if (lost) {
            lostBytes = true;
        }
        return !lost;
    }

    private void awaitRelease() {
        while (fault == Fault.HOLD && isOpen()) {
            Unchecked.run(() -> Thread.sleep(10));
        }
    }

    private void remember(String sent) {
        String first = firstSent;
        if (first.length() < CHUNK_BYTES) {
            firstSent = first + sent;
        }
        String latest = lastSent + sent;
        lastSent = latest.substring(Math.max(0, latest.length() - CHUNK_BYTES));
    }
}
