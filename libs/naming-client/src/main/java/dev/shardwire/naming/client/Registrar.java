package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this client's registrations in the registry. Each connection lists all of them, a window at a time, and then
 * says {@code listed}, which removes whatever else the session held. So nothing needs remembering about a request whose
 * outcome is unknown: the next connection puts it right.
 */
final class Registrar {
    private static final Logger log = LoggerFactory.getLogger(Registrar.class);
    private static final String SUPERSEDED = "superseded";

    interface Connection {
        CompletableFuture<Frame> request(byte[] frame);

        /** The replica cannot write. */
        void leave();

        void later(Runnable retry);
    }

    private final Connection connection;
    private final Listeners listeners;
    private final Map<InstanceId, Claim> claims = new LinkedHashMap<>();
    /** The latest news of each claimed entry that has ever been drained. */
    private final Map<InstanceId, Overridden> overrides = new HashMap<>();

    private final RequestWindow window;

    /** The unregistrations that the next connection's list will carry out. */
    private final Callers<Void> nextList = new Callers<>();

    Registrar(Connection connection, Listeners listeners) {
        this.connection = connection;
        this.listeners = listeners;
        window = new RequestWindow(connection);
    }

    void register(Registration registration, CompletableFuture<Cursor> acknowledged) {
        register(registration, acknowledged, /* displaces= */ true);
    }

    private void register(Registration registration, CompletableFuture<Cursor> acknowledged, boolean displaces) {
        InstanceId id = registration.instanceId();
        Claim earlier = claims.get(id);
        Claim claim = new Claim(registration, earlier != null && earlier.isNew() ? earlier.callers : new Callers<>());
        if (earlier != null) {
            claim.replaced = earlier.isNew() ? earlier.replaced : earlier;
            if (!displaces && earlier.yields) {
                claim.yields = true;
                claim.claimed = earlier.claimed;
            }
        }
        claims.put(id, claim);
        claim.callers.add(acknowledged);
        window.enqueue(() -> send(claim));
    }

    void registerUnlessSuperseded(Registration registration, CompletableFuture<Boolean> written) {
        Claim claim = claims.get(registration.instanceId());
        if (claim != null && claim.superseded) {
            written.complete(false);
            return;
        }
        CompletableFuture<Cursor> acknowledged = new CompletableFuture<>();
        acknowledged.whenComplete((version, failure) -> {
            if (failure == null) {
                written.complete(true);
            } else if (failure instanceof Refusal refusal && refusal.code().equals(SUPERSEDED)) {
                written.complete(false);
            } else {
                written.completeExceptionally(failure);
            }
        });
        register(registration, acknowledged, /* displaces= */ false);
    }

    void unregister(InstanceId id, CompletableFuture<Void> done) {
        Claim claim = claims.remove(id);
        overrides.remove(id);
        if (window.isOpen()) {
            window.enqueue(() -> release(id, done));
        } else {
            nextList.add(done);
        }
        if (claim != null) {
            claim.cancel();
        }
    }

    void onOpen() {
        List<Runnable> list = new ArrayList<>();
        claims.values().forEach(claim -> list.add(() -> send(claim)));
        list.add(this::endList);
        window.open(list);
    }

    void onUnusable() {
        window.close();
    }

    /** The service will not let this client in. Entries that it held before are restored once it does. */
    void onClientRefused(Refusal why) {
        claims.values().stream().filter(Claim::isNew).toList().forEach(claim -> onRefused(claim, why));
        nextList.answerUpTo(nextList.last(), caller -> caller.completeExceptionally(why));
    }

    void onSuperseded(InstanceId id) {
        Claim claim = claims.get(id);
        // A new claim that is still on its way will win the entry back.
        if (claim != null && !claim.isNew() && !claim.superseded) {
            claim.superseded = true;
            claim.claimed = null;
            listeners.tell(listener -> listener.onSuperseded(id));
        }
    }

    void onOverridden(InstanceId id, Overridden news) {
        Overridden known = overrides.get(id);
        boolean isChange = known == null
                ? news.statusOverride() != null
                : news.statusOverride() != known.statusOverride()
                        && news.version().compareTo(known.version()) > 0;
        if (isChange && claims.containsKey(id)) {
            overrides.put(id, news);
            listeners.tell(listener -> listener.onOverridden(id, news.statusOverride()));
        }
    }

    void onVacant(InstanceId id) {
        Claim claim = claims.get(id);
        if (claim != null && claim.superseded) {
            window.enqueue(() -> send(claim));
        }
    }

    void close() {
        onUnusable();
        List<Claim> abandoned = new ArrayList<>(claims.values());
        claims.clear();
        abandoned.forEach(Claim::cancel);
        nextList.answerUpTo(nextList.last(), caller -> caller.cancel(false));
    }

    private void send(Claim claim) {
        if (!isWanted(claim)) {
            return;
        }
        byte[] frame = Json.frame("register", claim.registration);
        if (claim.yields) {
            frame = Json.merge(frame, Json.bytes(new Reclaim(true, claim.claimed)));
        }
        Overridden overridden = overrides.get(claim.registration.instanceId());
        if (overridden != null) {
            frame = Json.merge(frame, Json.bytes(Map.of("overridden", overridden)));
        }
        window.request(frame, ok -> onHeld(claim, ok), refusal -> onRefused(claim, refusal));
    }

    private void onHeld(Claim claim, Frame ok) {
        Cursor version = new Cursor(ok.get("epoch", String.class, ""), ok.integer("revision", 0));
        if (claim.claimed == null) {
            claim.claimed = version;
        }
        claim.replaced = null;
        claim.answered = true;
        claim.yields = true;
        if (claim.superseded && isWanted(claim)) {
            claim.superseded = false;
            listeners.tell(listener -> listener.onReclaimed(claim.registration.instanceId()));
        }
        Status override = ok.has("statusOverride") ? Status.DRAINING : null;
        onOverridden(claim.registration.instanceId(), new Overridden(override, version.epoch(), version.revision()));
        claim.answer(caller -> caller.complete(version));
    }

    private void onRefused(Claim claim, Refusal refusal) {
        InstanceId id = claim.registration.instanceId();
        if (!isWanted(claim)) {
            return;
        }
        if (refusal.isUnavailable()) {
            if (window.isOpen()) {
                retryLater(claim);
            }
            return;
        }
        if (claim.isNew()) {
            Claim replaced = claim.replaced;
            claim.answer(caller -> caller.completeExceptionally(refusal));
            if (!isWanted(claim)) {
                return;
            }
            if (replaced == null) {
                // An earlier claim that this one overtook may have been written.
                unregister(id, new CompletableFuture<>());
            } else {
                claims.put(id, replaced);
                window.enqueue(() -> send(replaced));
            }
            return;
        }
        if (!refusal.code().equals(SUPERSEDED)) {
            if (!claim.superseded) {
                log.warn("Cannot register {} again, and will keep trying: {}", id, refusal.getMessage());
            }
            retryLater(claim);
        }
        onSuperseded(id);
    }

    private void retryLater(Claim claim) {
        if (!claim.retryDue) {
            claim.retryDue = true;
            connection.later(() -> {
                claim.retryDue = false;
                window.enqueue(() -> send(claim));
            });
        }
    }

    private void release(InstanceId id, CompletableFuture<Void> done) {
        window.request(Json.frame("unregister", id), ok -> done.complete(null), refusal -> {
            if (refusal.isUnavailable()) {
                nextList.add(done);
                leave();
            } else {
                done.completeExceptionally(refusal);
            }
        });
    }

    private void endList() {
        if (window.isOpen()) {
            long last = nextList.last();
            window.request(
                    Json.frame("listed", Map.of()),
                    ok -> nextList.answerUpTo(last, caller -> caller.complete(null)),
                    refusal -> leave());
        }
    }

    private void leave() {
        if (window.isOpen()) {
            connection.leave();
        }
    }

    private boolean isWanted(Claim claim) {
        return claim.equals(claims.get(claim.registration.instanceId()));
    }

    private record Reclaim(boolean reclaim, @Nullable Cursor claimed) {}

    private static final class Claim {
        final Registration registration;

        /** Shared with the unanswered claims that this one overtook. */
        final Callers<Cursor> callers;

        final long number;

        /** When the registry granted it. After a loss of history, this decides between two returning owners. */
        @Nullable
        Cursor claimed;

        /** The acknowledged claim that stands again if this one is refused. */
        @Nullable
        Claim replaced;

        /** Whether it is sent as a reclaim, which leaves the entry to another owner. */
        boolean yields;

        boolean answered;
        boolean superseded;
        boolean retryDue;

        Claim(Registration registration, Callers<Cursor> callers) {
            this.registration = registration;
            this.callers = callers;
            this.number = callers.last() + 1;
        }

        void answer(Consumer<CompletableFuture<Cursor>> answer) {
            callers.answerUpTo(number, answer);
        }

        void cancel() {
            answer(caller -> caller.cancel(false));
        }

        boolean isNew() {
            return !answered;
        }
    }
}
