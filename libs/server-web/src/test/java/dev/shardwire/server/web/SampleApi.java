package dev.shardwire.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.feed.Feed;
import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.server.web.socket.Sockets;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.CloseReason;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
class SampleApi {
    /** Requests that the test answers when it chooses. */
    final Queue<Request> parked = new ConcurrentLinkedQueue<>();

    final Queue<WeakReference<byte[]>> pages = new ConcurrentLinkedQueue<>();
    final Queue<CloseReason> closes = new ConcurrentLinkedQueue<>();
    private final Sockets sockets;
    private final Feeds feeds;

    enum Mood {
        CALM,
        WILD
    }

    record Note(RawJson data) {}

    record Echo(String id, String text, Mood mood, RawJson data) {}

    SampleApi(Sockets sockets, Feeds feeds) {
        this.sockets = sockets;
        this.feeds = feeds;
    }

    @PutMapping("/v1/notes/{id}")
    Echo put(
            @Needs("write") Caller caller,
            @PathVariable String id,
            @RequestParam(required = false) String text,
            @RequestParam(required = false) Mood mood,
            @RequestBody Note note) {
        return new Echo(id, text, mood, note.data());
    }

    /** Counts to 3, and then has no news. */
    @GetMapping("/v1/count")
    Mono<Void> count(
            @Needs("read") Caller caller,
            @RequestParam(defaultValue = "0") String after,
            @RequestParam(defaultValue = "0") double wait,
            ServerWebExchange exchange) {
        return feeds.serve(exchange, caller, after, wait, GlobalEventExecutor.INSTANCE, new Count());
    }

    @GetMapping("/v1/ws")
    Mono<Void> connect(@Needs("read") Caller caller, ServerWebExchange exchange) {
        return sockets.accept(exchange, caller, GlobalEventExecutor.INSTANCE, Endpoint::new);
    }

    private final class Count implements Feed {
        @Override
        public CompletableFuture<Result> read(String cursor, boolean mayWait) {
            if (!cursor.matches("\\d")) {
                throw Refusal.badRequest("'after' is no cursor.");
            }
            int next = Integer.parseInt(cursor) + 1;
            if (next > 3) {
                Page empty = new Page(List.of("{}".getBytes(UTF_8)), cursor, true);
                return completedFuture(mayWait ? new NoNews(cursor, new CompletableFuture<>()) : empty);
            }
            byte[] json = ("{\"n\":\r\n" + next + "}").getBytes(UTF_8);
            pages.add(new WeakReference<>(json));
            return completedFuture(new Page(List.of(json), String.valueOf(next), false));
        }

        @Override
        public void close() {}
    }

    private final class Endpoint implements SocketEndpoint {
        private final ClientSocket client;

        Endpoint(ClientSocket client) {
            this.client = client;
        }

        @Override
        public void onRequest(Request request) {
            switch (request.type()) {
                case "echo" -> request.ok(request.frame().as(Note.class));
                case "park" -> parked.add(request);
                case "hold" -> {
                    request.holdLaterRequests();
                    parked.add(request);
                }
                case "flood" -> {
                    byte[] frame = Json.frame("drop", Map.of("data", "x".repeat((int)
                                    request.frame().integer("bytes", 0))));
                    for (long left = request.frame().integer("count", 0); left > 0; left--) {
                        client.socket().send(frame);
                    }
                    request.ok();
                }
                default -> throw request.unknownType("echo", "park", "hold", "flood");
            }
        }

        @Override
        public void onClose(CloseReason reason) {
            closes.add(reason);
        }
    }
}
