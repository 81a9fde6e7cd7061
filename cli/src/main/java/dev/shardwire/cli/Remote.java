package dev.shardwire.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.socket.ServiceClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import reactor.netty.transport.AddressUtils;

/** One service as a command sees it. The clients wait out any outage, whereas a person wants its cause at once. */
record Remote(Service service, List<URI> urls, Credentials credentials, Duration patience) {
    private static final int CONNECT_MILLIS = 3_000;

    /** A client's own timeout says more, so it gets this long to come first. */
    private static final long GRACE_MILLIS = 2_000;

    /** The most that a router remembers a publish for. */
    private static final Duration LONGEST_PUBLISH = Duration.ofMinutes(4);

    NamingClient.Builder naming() {
        return prepared(NamingClient.to(urls));
    }

    BusClient bus() {
        return prepared(BusClient.to(urls))
                .publishTimeout(patience.compareTo(LONGEST_PUBLISH) < 0 ? patience : LONGEST_PUBLISH)
                // The routers' limit is a setting, so they are left to judge.
                .maxMessageBytes(Payload.MAX_BYTES)
                .start();
    }

    GatewayAdmin gateway() {
        return prepared(GatewayAdmin.to(urls)).start();
    }

    /** Over REST, which tells why a bus cannot be used while a socket would only keep trying. */
    void requireBus(BusClient client, String bus) {
        await(client.topology().bus(bus));
    }

    <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.get(patience.toMillis() + GRACE_MILLIS, MILLISECONDS);
        } catch (ExecutionException e) {
            throw explain(requireNonNullElse(e.getCause(), e));
        } catch (TimeoutException e) {
            throw Failure.of(
                    "No answer from %s. Redis may be away, or a proxy may not pass WebSockets.".formatted(this));
        } catch (InterruptedException e) {
            throw Failure.interrupted();
        }
    }

    Failure explain(Throwable failure) {
        Throwable cause = Futures.causeOf(failure);
        if (cause instanceof ResponderError error) {
            return Failure.of("The responder refused the call: " + error.detail());
        }
        if (!(cause instanceof Refusal refusal)) {
            return Failure.of("Cannot use %s: %s".formatted(this, cause));
        }
        if (refusal.status() == 401) {
            return credentials.source() == null
                    ? Failure.of("A token is needed for %s. Set %s, or %s."
                            .formatted(this, Environment.TOKEN, Environment.SECRET))
                    : Failure.of("The token from %s was refused: %s".formatted(credentials.source(), refusal.detail()));
        }
        if (refusal.code().equals("unknown-type") || refusal.detail().contains(" has no such path")) {
            return Failure.of("Cannot use %s: another service or path is there. Correct %s or --url."
                    .formatted(this, service.urlsVariable()));
        }
        String detail = reworded(refusal.detail());
        if (refusal.isUnavailable()) {
            return Failure.of(detail.startsWith("Cannot reach") ? detail : "Cannot use %s: %s".formatted(this, detail));
        }
        return Failure.of("%s (%s)".formatted(detail, refusal.code()));
    }

    @Override
    public String toString() {
        return service.title + " at " + urls.stream().map(URI::toString).collect(joining(", "));
    }

    /** A detail is written for programmers, who know the REST calls and Java's exceptions. */
    private static String reworded(String detail) {
        return detail.replaceFirst("^'\\w+' names no bus: ", "There is no bus ")
                .replace("Create it with POST /v1/buses.", "Create it with shardwire tree PATH --create.")
                .replace("Name it as 'world' in POST /v1/buses.", "Begin it with shardwire tree PATH --create --world.")
                .replace("Clear some with DELETE /v1/retained.", "Clear some in the router's console.")
                .replace("GET /v1/tombstones says", "The naming service's console says")
                .replace("Send 'serve' on a socket first.", "Start a responder first.")
                .replace("by setting its 'speed' to 0", "with shardwire world pause")
                .replaceAll("(\\w+\\.)+[\\w$]+Exception: ", "")
                .replaceFirst("not an SSL/TLS record.*", "It does not speak TLS. Try http://.");
    }

    private <B extends ServiceClient.Options<B>> B prepared(B builder) {
        requireListening();
        return builder.token(credentials.token()).restTimeout(patience);
    }

    private void requireListening() {
        // To a socket, 0 means for ever.
        int connectMillis = (int) Math.max(1, Math.min(CONNECT_MILLIS, patience.toMillis()));
        String cause = "";
        for (URI url : urls) {
            InetSocketAddress named = AddressUtils.parseAddress(
                    url.getAuthority(), url.getScheme().equals("https") ? 443 : 80);
            try {
                for (InetAddress host : InetAddress.getAllByName(named.getHostString())) {
                    try (Socket socket = new Socket()) {
                        socket.connect(new InetSocketAddress(host, named.getPort()), connectMillis);
                        return;
                    } catch (IOException e) {
                        cause = String.valueOf(e.getMessage());
                    }
                }
            } catch (UnknownHostException e) {
                cause = "Unknown host";
            }
        }
        throw Failure.of("Cannot reach %s: %s. If it is elsewhere, set %s or --url."
                .formatted(this, cause, service.urlsVariable()));
    }
}
