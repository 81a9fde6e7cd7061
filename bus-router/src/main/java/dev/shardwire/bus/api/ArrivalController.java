package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.Lookback;
import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.BusRef;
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
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** A bus's recent messages for an operator, who wants the newest first. A program that must miss none reads the feed. */
@RestController
record ArrivalController(StateLoop loop, Locator locator, JsonEncoder encoder, Limits limits) {
    private static final int MAX_LIMIT = 10_000;
    private static final int PAGE_BYTES = 1 << 20;
    private static final byte[] OPENING = "{\"arrivals\":[".getBytes(UTF_8);
    private static final byte[] COMMA = {','};

    /** Only describes the response, which is put together from bytes that subscribers share. */
    record Arrivals(
            List<Arrival> arrivals,

            @Schema(description = "Pass it as before for older ones; absent if there are none") @Nullable
            String next,

            @Schema(description = "Pass it as after for newer ones")
            String cursor,

            @Schema(description = "Whether messages since after may be missing. The page is then as without after")
            boolean missed) {}

    record Arrival(
            @Schema(description = "When the bus's subscribers were given it")
            Instant at,

            String id,
            String cursor,
            String topic,
            String sender,
            String bus,
            double size,

            @Schema(description = "For simulated data: on its world's clock") @Nullable
            Double atMs,

            @Nullable String subject,
            @Nullable Map<String, String> headers,
            @Nullable Integer retain,
            Object data) {}

    @Operation(
            summary = "List what has lately reached a bus, and when",
            description = "One call reads only a part of the log, so a page with a next may be short or empty.",
            tags = ApiDocument.RECEIVE)
    @ApiResponse(
            responseCode = "200",
            description = "A page, newest first",
            content = @Content(schema = @Schema(implementation = Arrivals.class)))
    @GetMapping("/v1/arrivals")
    Mono<Void> listArrivals(
            @Needs({Scopes.BUS_SUBSCRIBE, Scopes.SERVICE}) Caller caller,
            @Parameter(description = "A path or an id", example = "/ship") @RequestParam String bus,
            @Parameter(description = "* matches one token, and a final > one or more") @RequestParam(defaultValue = ">")
                    String pattern,
            @Parameter(description = "A cursor: only newer ones") @RequestParam(defaultValue = "") String after,
            @Parameter(description = "A cursor: only older ones") @RequestParam(defaultValue = "") String before,
            @Parameter(description = "Messages in one page, up to 10,000") @RequestParam(defaultValue = "100")
                    int limit,
            ServerWebExchange exchange) {
        Fields.requireLimit(limit, MAX_LIMIT);
        BusRef ref = Fields.bus("bus", bus, limits);
        String matching = Topics.pattern(pattern, limits);
        Cursor since = optionalCursor("after", after);
        Cursor until = optionalCursor("before", before);
        Disposable.Swap lease = Disposables.swap();
        return loop.call(() -> locator.read(ref, Grants.of(caller), (replica, found) -> {
                            ReaderMemory memory = replica.dispatcher().memoryFor(caller.subject());
                            var page = new Page(encoder, memory, found.path(), limit);
                            return new Lookback(replica.dispatcher(), found, matching, since, until, page)
                                    .read()
                                    .whenComplete((end, failure) -> lease.update(memory.endRun()::run))
                                    .thenApply(page::json);
                        })
                        .thenCompose(Function.identity()))
                .flatMap(json -> Responses.writeJson(exchange.getResponse(), json))
                .doFinally(signal -> lease.dispose());
    }

    private static @Nullable Cursor optionalCursor(String field, String text) {
        Cursor cursor = Cursor.read(text);
        if (cursor == null && !text.isEmpty()) {
            throw Refusal.badRequest(
                    "'%s' is not a cursor: %s. Use one that the router sent.".formatted(field, Refusal.quote(text)));
        }
        return cursor;
    }

    private static final class Page implements Lookback.Taker {
        private final List<byte[]> json = new ArrayList<>(List.of(OPENING));
        private final JsonEncoder encoder;
        private final ReaderMemory memory;
        private final BusPath bus;
        private final int limit;
        private int count;
        private boolean lackedRoom;

        Page(JsonEncoder encoder, ReaderMemory memory, BusPath bus, int limit) {
            this.encoder = encoder;
            this.memory = memory;
            this.bus = bus;
            this.limit = limit;
        }

        @Override
        public boolean take(NumberedBatch batch, int index) {
            if (count == limit || memory.heldBytes() >= PAGE_BYTES) {
                return false;
            }
            Instant at = Instant.EPOCH.plus(batch.batch().atMicros(), ChronoUnit.MICROS);
            byte[] head = MessageJson.head(Json.bytes(Map.of("at", at.toString(), "bus", bus.text())));
            MessageJson tail = batch.outgoing(index).encodedBy(encoder);
            lackedRoom = !tail.takeRoomIn(memory, head);
            if (lackedRoom) {
                return false;
            }
            if (count++ > 0) {
                json.add(COMMA);
            }
            tail.addTo(json, head);
            return true;
        }

        List<byte[]> json(Lookback.End end) {
            if (lackedRoom && count == 0) {
                throw Refusal.unavailable("The next message is large, and too many are still being read. Try again.");
            }
            String next = end.next() == null ? "" : ",\"next\":\"" + end.next() + "\"";
            json.add(("]" + next + ",\"cursor\":\"" + end.head() + "\",\"missed\":" + end.missed() + "}")
                    .getBytes(UTF_8));
            return json;
        }
    }
}
