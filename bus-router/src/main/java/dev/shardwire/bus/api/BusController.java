package dev.shardwire.bus.api;

import static dev.shardwire.server.web.access.Scopes.BUS_ADMIN;
import static dev.shardwire.server.web.access.Scopes.BUS_PUBLISH;
import static dev.shardwire.server.web.access.Scopes.BUS_SUBSCRIBE;
import static dev.shardwire.server.web.access.Scopes.SERVICE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.placement.Editor;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.TopologyEdit;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.request.Search;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The REST calls that read and change the topology. {@link TopologyEdit} has the rules of the changes. */
@RestController
record BusController(StateLoop loop, Replicas replicas, Locator locator, Editor editor, Limits limits) {
    private static final String ID = "The bus's id or path, or the name of a root";

    private static final int TOPICS_A_COMMIT = 1000;

    record NewBus(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED, example = "/ship/bridge") @Nullable
            String path,

            @Schema(description = "For a new root; default if left out. Other buses are in their tree's") @Nullable
            String world,

            @Schema(description = LinkFields.BANDWIDTH, example = "1000") @Nullable
            Double bandwidth,

            @Schema(description = LinkFields.LATENCY) @Nullable
            Double latencyMs,

            @Schema(description = LinkFields.JITTER) @Nullable
            Double jitterMs,

            @Schema(description = LinkFields.LOSS) @Nullable Double loss,
            @Schema(description = LinkFields.DOWN) @Nullable Boolean down)
            implements LinkFields {}

    record BusEdit(
            @Nullable String name,

            @Schema(description = LinkFields.BANDWIDTH, example = "1000") @Nullable
            Double bandwidth,

            @Schema(description = LinkFields.LATENCY) @Nullable
            Double latencyMs,

            @Schema(description = LinkFields.JITTER) @Nullable
            Double jitterMs,

            @Schema(description = LinkFields.LOSS) @Nullable Double loss,
            @Schema(description = LinkFields.DOWN) @Nullable Boolean down)
            implements LinkFields {}

    @Schema(description = "Either a and b, or parent and child; each a path or an id")
    record Attach(
            @Nullable String a,
            @Nullable String b,
            @Nullable String parent,
            @Nullable String child) {}

    record Detach(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable
            String bus,

            @Schema(description = "Its name as a root, if its own is taken") @Nullable
            String name) {}

    record Buses(
            List<BusView> buses,

            @Schema(description = "How many there are without the limit")
            int total) {}

    record Attached(BusView parent, BusView child) {}

    @Operation(summary = "List the buses, parents first", tags = ApiDocument.BUSES)
    @GetMapping("/v1/buses")
    Mono<Buses> listBuses(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(description = "A path or an id: only that bus and those below it")
                    @RequestParam(required = false)
                    @Nullable
                    String under,
            @Parameter(description = "Only those with this in their name, in any case; with a slash, in their path")
                    @RequestParam(defaultValue = "")
                    String find,
            @Parameter(description = "Only the first so many") @RequestParam(required = false) @Nullable
                    Integer limit) {
        int most = Fields.limit(limit);
        BusRef top = Fields.optionalBus("under", under, limits);
        Search search = Search.of(find);
        Grant grant = Grants.of(caller);
        Mono<Buses> buses = search.isEmpty()
                ? loop.call(() -> list(top, grant, most).thenApply(BusListing::views))
                : loop.call(() -> list(top, grant, Integer.MAX_VALUE))
                        .publishOn(Schedulers.parallel())
                        .map(all -> all.matching(search, most))
                        .flatMap(found -> loop.call(() -> completedFuture(found.views())));
        // Like searching, writing a long list must not hold up deliveries.
        return buses.publishOn(Schedulers.parallel());
    }

    @Operation(summary = "Create a bus and its missing ancestors", tags = ApiDocument.BUSES)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content = @Content(examples = @ExampleObject("{\"path\": \"/ship/bridge\", \"bandwidth\": 1000}")))
    @ApiResponse(responseCode = "201", description = "Created")
    @ApiResponse(responseCode = "200", description = "It was there already, and is unchanged")
    @ApiResponse(responseCode = "409", description = "different-worlds")
    @PostMapping("/v1/buses")
    Mono<ResponseEntity<BusView>> createBus(@Needs(BUS_ADMIN) Caller caller, @RequestBody NewBus request) {
        BusPath path = BusPath.parse("path", Fields.required("path", request.path), limits);
        String world = Fields.name("world", request.world, limits);
        LinkSettings link = request.link();
        Grants.of(caller).require("path", path);
        return loop.call(() -> editor.create(
                path,
                requireNonNullElse(world, BusState.DEFAULT_WORLD),
                replica -> replica.committer()
                        .create(Grants.pendingWrites(caller), path, world, link)
                        .thenApply(found -> createdOrFound(replica, found))));
    }

    @Operation(summary = "Make a bus a root", tags = ApiDocument.BUSES)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content = @Content(examples = @ExampleObject("{\"bus\": \"/ship/bridge\"}")))
    @ApiResponse(responseCode = "200", description = "The bus, now a root")
    @ApiResponse(responseCode = "409", description = "not-attached or name-taken")
    @PostMapping("/v1/detach")
    Mono<BusView> detach(@Needs(BUS_ADMIN) Caller caller, @RequestBody Detach request) {
        BusRef ref = Fields.bus("bus", request.bus, limits);
        String name = Fields.name("name", request.name, limits);
        return edit(
                caller,
                List.of(ref),
                (replica, edit) -> BusView.of(replica, edit.detach(ref, name, Grants.of(caller))));
    }

    @Operation(
            summary = "Join two trees",
            description = "With a and b, a root becomes the child of the other bus; of two roots, the one with fewer"
                    + " descendants does, or b on a tie. With parent and child, you choose.",
            tags = ApiDocument.BUSES)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content = @Content(examples = @ExampleObject("{\"a\": \"/ship\", \"b\": \"/bridge\"}")))
    @ApiResponse(responseCode = "200", description = "Both buses, as they are now")
    @ApiResponse(
            responseCode = "409",
            description = "already-attached, both-have-parents, child-has-parent, different-worlds or name-taken")
    @PostMapping("/v1/attach")
    Mono<Attached> attach(@Needs(BUS_ADMIN) Caller caller, @RequestBody Attach request) {
        boolean directed = request.parent != null || request.child != null;
        if (directed && (request.a != null || request.b != null)) {
            throw Refusal.badRequest("Give either 'a' and 'b', or 'parent' and 'child', not some of each.");
        }
        BusRef first = directed ? Fields.bus("parent", request.parent, limits) : Fields.bus("a", request.a, limits);
        BusRef second = directed ? Fields.bus("child", request.child, limits) : Fields.bus("b", request.b, limits);
        return edit(caller, List.of(first, second), (replica, edit) -> {
            TopologyEdit.Edited child = edit.attach(first, second, directed, Grants.of(caller));
            return new Attached(BusView.of(replica, requireNonNull(child.parent())), BusView.of(replica, child));
        });
    }

    @Operation(summary = "Read a bus", tags = ApiDocument.ONE_BUS)
    @GetMapping("/v1/buses/{id}")
    Mono<BusView> readBus(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(description = ID, example = "ship") @PathVariable String id) {
        BusRef ref = Fields.bus(BusRef.IN_URL, id, limits);
        return loop.call(() -> locator.read(ref, Grants.of(caller), BusView::of));
    }

    @Operation(
            summary = "Rename a bus or change its link",
            description = "What is left out stays as it is.",
            tags = ApiDocument.ONE_BUS)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            schema = @Schema(implementation = BusEdit.class),
                            examples = @ExampleObject("{\"bandwidth\": 5000}")))
    @ApiResponse(responseCode = "200", description = "The bus, as it is now")
    @ApiResponse(responseCode = "409", description = "name-taken")
    @PatchMapping("/v1/buses/{id}")
    Mono<BusView> editBus(
            @Needs(BUS_ADMIN) Caller caller,
            @Parameter(description = ID, example = "ship") @PathVariable String id,
            @RequestBody Frame body) {
        BusRef ref = Fields.bus(BusRef.IN_URL, id, limits);
        BusEdit request = body.as(BusEdit.class);
        String name = Fields.name("name", request.name, limits);
        UnaryOperator<LinkSettings> relink = request.changesIn(body);
        return edit(
                caller,
                List.of(ref),
                (replica, edit) -> BusView.of(replica, edit.update(ref, name, relink, Grants.of(caller))));
    }

    @Operation(
            summary = "Delete a bus",
            description = "Its subscriptions end with bus-gone.",
            tags = ApiDocument.ONE_BUS)
    @ApiResponse(responseCode = "204", description = "Deleted")
    @ApiResponse(responseCode = "409", description = "has-children")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/buses/{id}")
    Mono<Void> deleteBus(
            @Needs(BUS_ADMIN) Caller caller,
            @Parameter(description = ID, example = "/ship/bridge") @PathVariable String id,
            @Parameter(description = "Also delete the buses below it") @RequestParam(defaultValue = "false")
                    boolean recursive) {
        BusRef ref = Fields.bus(BusRef.IN_URL, id, limits);
        return edit(
                        caller,
                        List.of(ref),
                        (replica, edit) -> removeOrClearSome(
                                edit.removable(ref, recursive, Grants.of(caller)), replica.state(), edit))
                .repeat()
                .takeUntil(isRemoved -> isRemoved)
                .then();
    }

    /** Very many retained values are cleared in several commits first, as Redis serves nobody else during one. */
    private static boolean removeOrClearSome(Bus bus, State state, TopologyEdit edit) {
        List<RetainedTopic> topics = state.retained().below(bus, TOPICS_A_COMMIT);
        if (topics.size() < TOPICS_A_COMMIT) {
            edit.remove(bus);
            return true;
        }
        topics.forEach(topic -> edit.clear(requireNonNull(state.forest().withId(topic.busId())), topic.topic()));
        return false;
    }

    private <T> Mono<T> edit(Caller caller, List<BusRef> named, BiFunction<Replica, TopologyEdit, T> planner) {
        return loop.call(() -> editor.edit(
                named,
                Grants.of(caller),
                replica -> replica.committer()
                        .edit(Grants.pendingWrites(caller), named, edit -> planner.apply(replica, edit))));
    }

    private CompletableFuture<BusListing> list(@Nullable BusRef top, Grant grant, int most) {
        return top == null
                ? replicas.current()
                        .thenApply(all -> BusListing.of(
                                all, replica -> replica.state().forest().tops(grant), most))
                : locator.read(
                        top, grant, (replica, bus) -> BusListing.of(List.of(replica), its -> List.of(bus), most));
    }

    private static ResponseEntity<BusView> createdOrFound(Replica replica, TopologyEdit.Found found) {
        BusView bus = BusView.of(replica, found.bus(), found.path());
        return found.created()
                ? ResponseEntity.created(URI.create("buses/" + bus.id())).body(bus)
                : ResponseEntity.ok(bus);
    }
}
