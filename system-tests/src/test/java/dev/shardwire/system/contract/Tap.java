package dev.shardwire.system.contract;

import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Service;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.WebsocketClientSpec;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.WebsocketServerSpec;
import reactor.netty.http.websocket.WebsocketInbound;
import reactor.netty.http.websocket.WebsocketOutbound;

/** Stands in front of a service, and keeps the text frames that our own clients exchange with it. */
final class Tap implements AutoCloseable {
    private static final int MAX_FRAME_BYTES = 8 << 20;
    private static final int MAX_KEPT_CHARS = 64 << 10;

    record Heard(String path, boolean fromClient, String text) {}

    private final Service service;
    private final Queue<Heard> heard = new ConcurrentLinkedQueue<>();
    private final DisposableServer server;

    Tap(Service service) {
        this.service = service;
        server = HttpServer.create()
                .host(Ports.HOST)
                .port(Ports.free())
                .handle(this::relay)
                .bindNow();
    }

    Service service() {
        return service;
    }

    String url() {
        return "http://" + Ports.HOST + ":" + server.port();
    }

    Queue<Heard> heard() {
        return heard;
    }

    @Override
    public void close() {
        server.disposeNow();
    }

    private Mono<Void> relay(HttpServerRequest request, HttpServerResponse response) {
        String path = request.fullPath();
        String authorization = request.requestHeaders().get(HttpHeaderNames.AUTHORIZATION, "");
        HttpClient client = HttpClient.newConnection()
                .headers(headers -> headers.set(HttpHeaderNames.AUTHORIZATION, authorization));
        if (!request.requestHeaders().contains(HttpHeaderNames.UPGRADE)) {
            return client.request(request.method())
                    .uri(service.url() + request.uri())
                    .send(request.receive().retain())
                    .response((answer, body) -> response.status(answer.status())
                            .headers(answer.responseHeaders())
                            .send(body.retain()))
                    .then();
        }
        return client.websocket(WebsocketClientSpec.builder()
                        .maxFramePayloadLength(MAX_FRAME_BYTES)
                        .build())
                .uri(service.url().replace("http", "ws") + request.uri())
                .handle((fromService, toService) -> {
                    Sinks.Empty<Void> ended = Sinks.empty();
                    return response.sendWebsocket(
                                    (fromClient, toClient) -> Mono.firstWithSignal(
                                                    copy(fromClient, toService, path, true),
                                                    copy(fromService, toClient, path, false))
                                            .doFinally(signal -> ended.tryEmitEmpty()),
                                    WebsocketServerSpec.builder()
                                            .maxFramePayloadLength(MAX_FRAME_BYTES)
                                            .build())
                            .then(ended.asMono());
                })
                .then()
                .onErrorResume(notStartedYet -> response.hasSentHeaders()
                        ? Mono.empty()
                        : response.status(503).send());
    }

    private Mono<Void> copy(WebsocketInbound from, WebsocketOutbound to, String path, boolean fromClient) {
        return to.sendString(from.aggregateFrames(MAX_FRAME_BYTES)
                        .receive()
                        .asString()
                        .doOnNext(text -> {
                            if (text.length() <= MAX_KEPT_CHARS) {
                                heard.add(new Heard(path, fromClient, text));
                            }
                        }))
                .then();
    }
}
