package dev.shardwire.naming.service;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Catalog;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Overrides;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.replica.ConnectedClient;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.naming.replica.Replica.Lookup;
import dev.shardwire.naming.session.Owner;
import dev.shardwire.naming.sync.Catchup;
import dev.shardwire.naming.sync.Outlet;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Refusal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import reactor.core.publisher.Mono;

/**
 * The registry's operations. A protocol checks its input and its caller's rights, and then calls these.
 *
 * <p>Any thread may call those that return a {@link Mono}. The result arrives on the state loop, so slow work on it
 * belongs on another thread. The others are for sockets and feeds, which run on the {@link #loop} themselves. A
 * {@code caller} is whoever's share of memory a call takes while it waits, and a failure is a {@link Refusal}.
 */
@Service
public final class RegistryService {
    /** The service under which the replicas are listed. They are no entries, so restarting one changes nobody's view. */
    public static final String NAMING_SERVICE = "naming-service";

    private final Replica replica;
    private final StateLoop loop;

    public record Registered(boolean isNew, Instance instance) {}

    /** A copy from this replica's memory, which it also gives while it is cut off from Redis. */
    public record Listing<T>(String epoch, long revision, boolean stale, List<T> items) {}

    public record Changes(Catchup catchup, boolean stale) {}

    /** @param former those that have just changed or gone, as they were before */
    public record Servers(Cursor cursor, List<List<Instance>> byService, List<Instance> former) {
        /** Takes time for each instance, so call it off the state loop. */
        public List<Instance> listed() {
            return byService.stream().flatMap(List::stream).toList();
        }
    }

    public record ServiceCount(String name, int instances) {}

    RegistryService(Replica replica, StateLoop loop) {
        this.replica = replica;
        this.loop = loop;
    }

    /** Writes an entry that no session owns, or renews its lease if the registry has it as it is. */
    public Mono<Registered> register(Object caller, Details details) {
        return register(caller, details, null, true);
    }

    /** As {@link #register(Object, Details)}, for a request that {@linkplain Ownership#put may be a copy} of an entry. */
    public Mono<Registered> register(Object caller, Details details, @Nullable Cursor copied, boolean namesUnique) {
        return whenDone(done -> {
            Details known = replica.withKnownId(details);
            Command<Registered> command = new Command<>(
                    draft -> new Registered(
                            draft.find(known.id()) == null, Ownership.put(draft, known, copied, namesUnique)),
                    (drafted, draft) ->
                            done.complete(new Registered(drafted.isNew(), draft.committed(drafted.instance()))),
                    done::completeExceptionally);
            replica.request(caller, known.sizeBytes(), command);
        });
    }

    /** Drains an entry, whoever owns it, or ends that. */
    public Mono<Instance> override(Object caller, InstanceId id, boolean drained) {
        return write(caller, 0, draft -> Overrides.set(draft, id, drained));
    }

    /**
     * Changes an entry, but not its owner or its lease.
     *
     * @param change runs on the state loop, perhaps more than once
     * @param drained null to leave the override as it is
     */
    public Mono<Instance> edit(
            Object caller,
            InstanceId id,
            Function<Instance, Details> change,
            @Nullable Boolean drained,
            int requestBytes) {
        return write(caller, requestBytes, draft -> {
            Instance held = Ownership.require(draft, id);
            return Overrides.set(
                    draft, held, change.apply(held), drained == null ? draft.isDrained(id, null) : drained);
        });
    }

    /** Fails as {@code not-found} unless the entry passes the test, which runs on the state loop. */
    public Mono<Instance> renew(Object caller, InstanceId id, Predicate<Details> isCallers) {
        return write(caller, 0, draft -> Ownership.renew(draft, id, isCallers));
    }

    /** Removes an entry, whoever owns it. */
    public Mono<Void> remove(Object caller, InstanceId id) {
        return whenDone(done -> replica.request(
                caller,
                0,
                Command.of(
                        draft -> Ownership.delete(draft, id), () -> done.complete(null), done::completeExceptionally)));
    }

    /** Sees every write that any replica has acknowledged, unless the answer is stale. */
    public Mono<Lookup> lookUp(Object caller, InstanceId id) {
        return whenDone(done -> replica.lookUp(caller, id, done::complete, done::completeExceptionally));
    }

    public Mono<Listing<ServiceCount>> services(Predicate<String> wanted) {
        return list(registry -> registry.services().stream()
                .filter(wanted)
                .map(name -> new ServiceCount(name, registry.instancesOf(name).size())));
    }

    public Mono<Listing<Instance>> instances(Watch watch) {
        return list(watch::instancesIn);
    }

    /**
     * The service that a name in any letter case means in the {@link Catalog}.
     *
     * @param id of the instance that the call is about, if any
     */
    public Mono<String> resolve(String name, @Nullable String id, Collection<String> expected) {
        return read(registry -> id == null
                ? registry.catalog().resolve(name, expected)
                : registry.catalog().resolve(name, id, expected));
    }

    /** The {@link Catalog}'s instances of the service that has exactly this name, or that it means in any letter case. */
    public Mono<List<Instance>> serversNamed(String name, boolean isExact) {
        return read(registry -> {
            Catalog catalog = registry.catalog();
            return catalog.instancesOf(isExact ? name : catalog.resolve(name, List.of()));
        });
    }

    /** The {@link Catalog}'s instances of the watched services. */
    public Mono<Servers> servers(Watch watch, boolean withFormer) {
        return read(registry -> {
            Catalog catalog = registry.catalog();
            Set<String> named = watch.named();
            List<Instance> former = withFormer ? replica.formerEntries() : List.of();
            return new Servers(
                    registry.cursor(),
                    (named == null ? catalog.services() : named.stream())
                            .map(catalog::instancesOf)
                            .toList(),
                    former.stream()
                            .filter(instance -> watch.covers(instance.id().service()))
                            .toList());
        });
    }

    /** Newest first. */
    public Mono<Listing<Tombstone>> tombstones(Watch watch, int limit) {
        return list(registry -> watch.rooms().stream()
                .flatMap(room -> registry.tombstones(room).descendingSet().stream()
                        .filter(tombstone -> watch.covers(tombstone.service()))
                        .limit(limit))
                .sorted(Registry.OLDEST_FIRST.reversed())
                .limit(limit));
    }

    /** Those that are alive, as entries of {@link #NAMING_SERVICE}. */
    public Mono<Listing<Entry>> replicas() {
        return list(registry -> replica.liveReplicas().stream()
                .map(beat ->
                        new Entry(NAMING_SERVICE, beat.name(), List.of(beat.url()), Map.of(), Status.UP, 0, "", 0)));
    }

    /** A cursor from another replica may be ahead of this one. If so, this waits until it has caught up with Redis. */
    public Mono<Void> catchUpTo(Object caller, @Nullable Cursor cursor) {
        return whenDone(done -> {
            if (cursor == null || replica.registry().hasReached(cursor)) {
                done.complete(null);
            } else {
                replica.catchUp(caller, () -> done.complete(null), done::completeExceptionally);
            }
        });
    }

    /** A delta, or a snapshot if this replica cannot continue from the cursor. Call {@link #catchUpTo} first. */
    public Mono<Changes> changes(Watch watch, @Nullable Cursor since) {
        return read(registry -> new Changes(Catchup.since(since, registry, watch), replica.isStale()));
    }

    /** Completes with true when there may be more {@link #changes}. A reader that gives up completes it with false. */
    public CompletableFuture<Boolean> nextNews(Object caller, Watch watch) {
        return replica.watchers().nextNews(watch, caller);
    }

    /** One whole {@code sync} frame. */
    public byte[] encode(Catchup catchup) {
        return replica.watchers().framesOf(catchup).whole();
    }

    /** Gives a socket its session and its watch. */
    public ConnectedClient connect(Object caller, Owner owner, Outlet outlet) {
        return new ConnectedClient(
                replica, caller, owner, outlet, () -> UUID.randomUUID().toString());
    }

    public ScheduledExecutorService loop() {
        return loop.eventLoop();
    }

    private <T> Mono<Listing<T>> list(Function<Registry, Stream<T>> items) {
        return read(registry -> new Listing<>(
                registry.epoch(),
                registry.revision(),
                replica.isStale(),
                items.apply(registry).toList()));
    }

    private <T> Mono<T> read(Function<Registry, T> answer) {
        return loop.call(() -> CompletableFuture.completedFuture(answer.apply(replica.registry())));
    }

    private Mono<Instance> write(Object caller, int entryBytes, Function<Draft, Instance> plan) {
        return whenDone(done -> replica.request(
                caller,
                entryBytes,
                new Command<>(
                        plan,
                        (drafted, draft) -> done.complete(draft.committed(drafted)),
                        done::completeExceptionally)));
    }

    /** For the rules that answer through callbacks. */
    private <T> Mono<T> whenDone(Consumer<CompletableFuture<T>> start) {
        return loop.call(() -> {
            CompletableFuture<T> done = new CompletableFuture<>();
            start.accept(done);
            return done;
        });
    }
}
