package dev.shardwire.testkit;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * A TCP proxy in front of a loopback port. A fault set here holds for present and future connections until
 * {@link #heal}; one set on a {@link ProxiedConnection} holds for that connection alone:
 *
 * <pre>{@code proxy.awaitLink("XREAD").swallow();}</pre>
 */
public final class FaultyProxy implements AutoCloseable {
    private record DoomedReply(String request, CompletableFuture<ProxiedConnection> victim) {}

    private final int port = Ports.free();
    private final int targetPort;
    private final ServerSocket listener = Unchecked.get(ServerSocket::new);
    private final Queue<ProxiedConnection> links = new ConcurrentLinkedQueue<>();
    private final Queue<DoomedReply> doomedReplies = new ConcurrentLinkedQueue<>();
    private Consumer<ProxiedConnection> standingFault = link -> {};

    private FaultyProxy(int targetPort) {
        this.targetPort = targetPort;
    }

    public static FaultyProxy to(int targetPort) {
        var proxy = new FaultyProxy(targetPort);
        Unchecked.run(() -> proxy.listener.bind(Ports.address(proxy.port), 1_024));
        daemon(proxy::acceptAll);
        return proxy;
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://" + Ports.HOST + ":" + port;
    }

    public Http http() {
        return Http.at(url());
    }

    /** The open connections, oldest first. */
    public List<ProxiedConnection> links() {
        return links.stream().filter(ProxiedConnection::isOpen).toList();
    }

    /** The newest open connection that {@linkplain ProxiedConnection#carried carried} this text, once there is one. */
    public ProxiedConnection awaitLink(String text) {
        var found = new CompletableFuture<ProxiedConnection>();
        Wait.until(
                "a connection that carries " + text,
                () -> links().stream()
                        .filter(link -> link.carried(text))
                        .reduce((older, newer) -> newer)
                        .map(found::complete)
                        .isPresent());
        return found.join();
    }

    public void swallow() {
        impose(ProxiedConnection::swallow);
    }

    public void dropReplies() {
        impose(ProxiedConnection::dropReplies);
    }

    public void hold() {
        impose(ProxiedConnection::hold);
    }

    public void slowDown(int bytesPerSecond) {
        impose(link -> link.slowDown(bytesPerSecond));
    }

    /** Cuts the present connections, and each new one as soon as it is made. */
    public void refuse() {
        impose(ProxiedConnection::cut);
    }

    /** Cuts the present connections. New ones work. */
    public void cut() {
        links.forEach(ProxiedConnection::cut);
    }

    /**
     * Lets the next request with this ASCII text through, and cuts its connection in place of the reply.
     *
     * @return completes when that request is seen
     */
    public CompletableFuture<ProxiedConnection> loseReplyTo(String request) {
        var doomed = new DoomedReply(request, new CompletableFuture<>());
        doomedReplies.add(doomed);
        return doomed.victim();
    }

    public synchronized void heal() {
        standingFault = link -> {};
        doomedReplies.clear();
        links.forEach(ProxiedConnection::heal);
    }

    @Override
    public void close() {
        Unchecked.run(listener::close);
        refuse();
    }

    static void daemon(Runnable work) {
        var thread = new Thread(work, "faulty-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private synchronized void impose(Consumer<ProxiedConnection> fault) {
        standingFault = fault;
        links.forEach(fault);
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException closedOrTargetDown) {
                // The client sees its connection close, as behind any proxy.
            }
        }
    }

    private synchronized void connect(Socket client) throws IOException {
        ProxiedConnection link;
        try {
            link = new ProxiedConnection(client, Ports.connect(targetPort));
        } catch (IOException targetDown) {
            client.close();
            throw targetDown;
        }
        standingFault.accept(link);
        links.add(link);
        link.start(this::observe);
    }

    private void observe(ProxiedConnection link, String sent) {
        for (DoomedReply doomed : List.copyOf(doomedReplies)) {
            if (sent.contains(doomed.request()) && doomedReplies.remove(doomed)) {
                link.cutAtNextReply();
                doomed.victim().complete(link);
            }
        }
    }
}
