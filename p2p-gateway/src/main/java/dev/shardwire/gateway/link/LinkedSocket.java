package dev.shardwire.gateway.link;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A peer on another gateway, and the requests that reach it over the link. */
public record LinkedSocket(Link link, String peer, StampClock clock) implements PeerSocket {
    /** @param deadline in microseconds on Redis's clock, which is the one that gateways share */
    public record Call(
            @Nullable String target,
            @Nullable String sender,
            @Nullable String prefix,
            @Nullable RawJson data,
            long deadline) {}

    public record Transient(
            @Nullable String target,
            @Nullable String sender,
            @Nullable String prefix,
            @Nullable Priority priority,
            @Nullable String replaces,
            @Nullable RawJson data) {}

    public record Kick(@Nullable String target, @Nullable String reason) {}

    public record Refresh(@Nullable String target, @Nullable String left) {}

    public record Ignores(@Nullable String target, @Nullable String sender) {}

    @Override
    public CompletableFuture<RawJson> call(String sender, Structure structure, long deadlineMs) {
        long deadline = clock.nowMicros() + MILLISECONDS.toMicros(deadlineMs - ServiceClock.nowMs());
        return ask("request", new Call(peer, sender, structure.prefix(), structure.data(), deadline))
                .thenApply(ok -> requireNonNull(ok.raw("data")));
    }

    @Override
    public CompletableFuture<?> passTransient(Outgoing message) {
        Structure structure = message.structure();
        return ask(
                "transient",
                new Transient(
                        peer,
                        message.sender(),
                        structure.prefix(),
                        message.priority(),
                        message.replaces(),
                        structure.data()));
    }

    @Override
    public CompletableFuture<?> kick(String reason) {
        return ask("kick", new Kick(peer, reason));
    }

    @Override
    public CompletableFuture<?> refresh(@Nullable String leftBusId) {
        return ask("refresh", new Refresh(peer, leftBusId));
    }

    @Override
    public CompletableFuture<Boolean> ignores(String sender) {
        return ask("ignores", new Ignores(peer, sender)).thenApply(ok -> ok.flag("ignores"));
    }

    /** The advice that comes with {@code link-lost} is for messages with a key. */
    private CompletableFuture<Frame> ask(String type, Object fields) {
        return link.ask(peer, Json.frame(type, fields))
                .exceptionallyCompose(failure -> failedFuture(
                        Futures.hasCode(failure, Outcome.LINK_LOST)
                                ? Refusal.unavailable(
                                        "The link to the peer's gateway broke. The request may have reached the peer.")
                                : failure));
    }
}
