package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The router here opens no socket, as for a token that may only change buses. */
class RestCallsTest {
    private static final String BUS = "{\"id\":\"b\",\"name\":\"a\",\"path\":\"/a\",\"world\":\"w\",\"parent\":null}";

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final AtomicInteger outages = new AtomicInteger();
    private final DisposableServer router = HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) -> {
                if (request.uri().startsWith("/v1/ws")) {
                    return response.status(403).send();
                }
                requests.add(request.method() + " " + request.uri() + " "
                        + request.requestHeaders().get("Authorization"));
                return outages.getAndDecrement() > 0
                        ? response.status(502).sendString(Mono.just("<html>"))
                        : response.sendString(Mono.just(BUS));
            })
            .bindNow();
    private final URI url = URI.create("http://127.0.0.1:" + router.port());
    private final BusClient client = BusClient.to(url).token(() -> "t\n").start();

    @AfterEach
    void stop() {
        client.close();
        router.disposeNow();
    }

    @Test
    void aReadIsRepeatedThroughAnOutage() {
        outages.set(2);

        assertThat(get(client.topology().bus("/a b+é")).world()).isEqualTo("w");

        assertThat(requests).hasSize(3).containsOnly("GET /v1/buses/%2Fa%20b%2B%C3%A9 Bearer t");
    }

    @Test
    void aChangeThatMayHaveArrivedIsNot() {
        outages.set(1);

        assertThat(refusalOf(client.topology().detach("/a/b")))
                .hasMessageContainingAll("unavailable", "may have taken effect");

        assertThat(requests).hasSize(1);
    }

    @Test
    void aChangeThatReachedNoRouterGoesToTheNext() {
        DisposableServer dead = HttpServer.create().host("127.0.0.1").bindNow();
        URI nobody = URI.create("http://127.0.0.1:" + dead.port());
        dead.disposeNow();

        for (List<URI> urls : List.of(List.of(nobody, url), List.of(url, nobody))) {
            try (BusClient two = BusClient.to(urls).start()) {
                assertThat(get(two.topology().detach("/a/b")).id()).isEqualTo("b");
            }
        }
        assertThat(requests).hasSize(2);
    }

    @Test
    void closingEndsThoseThatRunOrWait() {
        outages.set(Integer.MAX_VALUE);
        var calls =
                IntStream.range(0, 20).mapToObj(n -> client.topology().worlds()).toList();

        client.close();

        assertThat(calls).allSatisfy(call -> assertThat(refusalOf(call)).hasMessageContaining("closed"));
    }
}
