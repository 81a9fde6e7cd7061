package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.delivery.Identity.Listening;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.replica.Addresses;
import dev.shardwire.wire.Limits;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Who subscribes and serves. Routers tell each other only of responders, so subscriptions are this router's alone. */
@RestController
record SubscriberController(StateLoop loop, Locator locator, Addresses addresses, Limits limits) {
    private static final int MAX_LIMIT = 10_000;

    private static final Comparator<Listening> RESPONDERS_FIRST =
            Comparator.comparing((Listening one) -> !one.takesCalls()).thenComparing(Listening::pattern);

    @Schema(name = "Subscriber")
    record SubscriberView(
            @Schema(example = "hull.>") String pattern,

            @Schema(description = "Whether it takes calls, and not messages")
            boolean serves,

            @Schema(
                    description = "Absent if it is on another router",
                    allowableValues = {"socket", "feed", "mqtt"})
            @Nullable
            String client,

            @Schema(description = "Of its token") @Nullable String subject,

            @Schema(description = "Of an MQTT client") @Nullable
            String clientId) {}

    record Subscribers(
            @Schema(description = "The router whose subscriptions these are", example = "http://10.0.0.7:8082")
            String router,

            List<SubscriberView> subscribers,

            @Schema(description = "How many there are without the limit")
            int total) {}

    @Operation(
            summary = "List who subscribes and serves on a bus",
            description = "It has the subscriptions of this router only, and the responders of all routers.",
            tags = ApiDocument.RECEIVE)
    @GetMapping("/v1/subscribers")
    Mono<Subscribers> listSubscribers(
            @Needs(Scopes.BUS_ADMIN) Caller caller,
            @Parameter(description = "A path or an id", example = "/ship") @RequestParam String bus,
            @Parameter(description = "Only the first so many, up to 10,000") @RequestParam(defaultValue = "1000")
                    int limit) {
        Fields.requireLimit(limit, MAX_LIMIT);
        BusRef ref = Fields.bus("bus", bus, limits);
        return loop.<List<Listening>>call(
                        () -> locator.readAfter(Relay::joined, ref, Grants.of(caller), SubscriberController::on))
                // Sorting and writing a long list must not hold up deliveries.
                .publishOn(Schedulers.parallel())
                .zipWith(
                        Mono.fromFuture(addresses.advertised(), true),
                        (all, router) -> new Subscribers(
                                router.toString(),
                                all.stream()
                                        .sorted(RESPONDERS_FIRST)
                                        .limit(limit)
                                        .map(SubscriberController::view)
                                        .toList(),
                                all.size()));
    }

    private static List<Listening> on(Replica replica, Bus bus) {
        return Stream.concat(
                        replica.relay().listening(bus.id()),
                        replica.dispatcher().listening(bus.id()))
                .toList();
    }

    private static SubscriberView view(Listening one) {
        Identity who = one.who();
        return who == null
                ? new SubscriberView(one.pattern(), one.takesCalls(), null, null, null)
                : new SubscriberView(one.pattern(), one.takesCalls(), who.client(), who.subject(), who.clientId());
    }
}
