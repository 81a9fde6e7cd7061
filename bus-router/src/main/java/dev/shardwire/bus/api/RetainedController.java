package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.Dispatcher;
import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.delivery.RetainedRead;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.placement.Editor;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.feed.Responses;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** Reads and clears retained values. They are made by a publish with {@code retain}. */
@RestController
record RetainedController(StateLoop loop, Locator locator, Editor editor, JsonEncoder encoder, Limits limits) {
    private static final int PAGE_BYTES = 1 << 20;
    private static final byte[] OPENING = "{\"messages\":[".getBytes(UTF_8);
    private static final byte[] COMMA = {','};

    /** Only describes the response, which is put together from bytes. */
    record RetainedValues(
            List<RetainedValue> messages,

            @Schema(description = "If true, ask again with the last id as after")
            boolean more) {}

    record RetainedValue(
            String id,
            String topic,
            String sender,
            String bus,
            double size,
            @Nullable String subject,
            @Nullable Map<String, String> headers,
            int retain,
            boolean retained,
            Object data) {}

    @Operation(summary = "Read the retained values that reach a bus", tags = ApiDocument.RECEIVE)
    @ApiResponse(
            responseCode = "200",
            description = "Oldest first",
            content = @Content(schema = @Schema(implementation = RetainedValues.class)))
    @GetMapping("/v1/retained")
    Mono<Void> readRetained(
            @Needs({Scopes.BUS_SUBSCRIBE, Scopes.SERVICE}) Caller caller,
            @Parameter(description = "A path or an id", example = "/ship") @RequestParam String bus,
            @Parameter(description = "* matches one token, and a final > one or more") @RequestParam(defaultValue = ">")
                    String pattern,
            @Parameter(description = "The last id of the page before") @RequestParam(required = false) @Nullable
                    String after,
            ServerWebExchange exchange) {
        BusRef ref = Fields.bus("bus", bus, limits);
        String matching = Topics.pattern(pattern, limits);
        Cursor lastId = after == null || after.isEmpty() ? null : Cursor.parse("after", after);
        Disposable.Swap lease = Disposables.swap();
        return loop.call(() -> locator.read(ref, Grants.of(caller), (replica, found) -> {
                            Dispatcher dispatcher = replica.dispatcher();
                            var read = new RetainedRead(
                                    dispatcher, dispatcher.memoryFor(caller.subject()), found.id(), matching);
                            lease.update(read::close);
                            return page(read, lastId, found.path());
                        })
                        .thenCompose(Function.identity()))
                .flatMap(json -> Responses.writeJson(exchange.getResponse(), json))
                .doFinally(signal -> lease.dispose());
    }

    @Operation(
            summary = "Clear a topic's retained values",
            description = "Subscribers that asked for retained values get a message with cleared: true.",
            tags = ApiDocument.RECEIVE)
    @ApiResponse(responseCode = "204", description = "It has none now")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/retained")
    Mono<Void> clearRetained(
            @Needs({Scopes.BUS_PUBLISH, Scopes.BUS_ADMIN, Scopes.SERVICE}) Caller caller,
            @Parameter(description = "The bus that they were published on", example = "/ship/bridge") @RequestParam
                    String bus,
            @Parameter(example = "status.shields") @RequestParam String topic) {
        List<BusRef> named = List.of(Fields.bus("bus", bus, limits));
        String cleared = Topics.topic(topic, limits);
        Grant grant = Grants.of(caller);
        return loop.call(() -> editor.edit(
                        named,
                        grant,
                        replica -> replica.committer()
                                .edit(
                                        Grants.pendingWrites(caller),
                                        named,
                                        edit -> edit.clear(
                                                replica.state().forest().require(named.get(0), grant), cleared))))
                .then();
    }

    private CompletableFuture<List<byte[]>> page(RetainedRead read, @Nullable Cursor after, BusPath bus) {
        return read.opened()
                .thenCompose(cut -> {
                    if (after != null) {
                        read.skipThrough(after);
                    }
                    return nextWithAny(read);
                })
                .thenApply(page -> {
                    // What took the place of a value that was left out is newer than this page, so the next one has it.
                    boolean more = read.hasMore() || read.leftAnyOut();
                    if (more && page.size() == 0) {
                        throw Refusal.unavailable("These values keep being replaced. Try again, or subscribe to them.");
                    }
                    byte[] head = MessageJson.head(Json.bytes(Map.of("bus", bus.text())));
                    List<byte[]> json = new ArrayList<>(List.of(OPENING));
                    for (int index = 1; index <= page.size(); index++) {
                        if (index > 1) {
                            json.add(COMMA);
                        }
                        encoder.encode(page, index).addTo(json, head);
                    }
                    json.add(("],\"more\":" + more + "}").getBytes(UTF_8));
                    return json;
                });
    }

    /** An empty page would give its reader no id to go on from. */
    private static CompletableFuture<NumberedBatch> nextWithAny(RetainedRead read) {
        return read.next(PAGE_BYTES)
                .thenCompose(page -> page.size() == 0 && read.hasMore()
                        ? nextWithAny(read)
                        : CompletableFuture.completedFuture(page));
    }
}
