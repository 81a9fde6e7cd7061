package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.RestCalls;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Posts one message, and follows it to its outcome however long the throttle holds it. */
final class Posting {
    private static final long POLL_MILLIS = 250;
    private static final long LONGEST_WAIT_MILLIS = 5_000;

    private final RestCalls rest;
    private final EventLoop loop;
    private final Endpoint messages;
    private final double waitSeconds;
    private final CompletableFuture<Delivery> outcome = new CompletableFuture<>();

    Posting(RestCalls rest, EventLoop loop, Endpoint messages, Duration restTimeout) {
        this.rest = rest;
        this.loop = loop;
        this.messages = messages;
        // The gateway must answer within an attempt, which may get only a third of the timeout.
        waitSeconds = Math.min(LONGEST_WAIT_MILLIS, restTimeout.toMillis() / 6) / 1000.0;
    }

    CompletableFuture<Delivery> post(Send message) {
        try {
            rest.send(requestFor(message)).whenComplete(this::onState);
        } catch (Refusal notJson) {
            outcome.completeExceptionally(notJson);
        }
        return outcome;
    }

    private RestCalls.Request requestFor(Send message) {
        if (!message.mayRepeat() || message.isTransient()) {
            return messages.once("POST", message.fields());
        }
        Send keyed = message.key() == null ? message.withKey(UUID.randomUUID().toString()) : message;
        return messages.with("wait", waitSeconds).repeatable("POST", keyed.fields());
    }

    private void onState(Frame state, @Nullable Throwable failure) {
        if (failure != null) {
            outcome.completeExceptionally(Futures.causeOf(failure));
        } else if ("sending".equals(state.text("state"))) {
            RestCalls.Request ask =
                    messages.item(requireNonNull(state.text("id"), "id")).get();
            loop.schedule(() -> rest.send(ask).whenComplete(this::onState), POLL_MILLIS, MILLISECONDS);
        } else if ("failed".equals(state.text("state"))) {
            Refusal why = state.toRefusal();
            outcome.completeExceptionally(new Refusal(statusOf(why.code()), why.code(), why.detail()));
        } else {
            outcome.complete(Delivery.of(state));
        }
    }

    /** A message's state has no status. Only 503 leaves open whether it has arrived. */
    private static int statusOf(String code) {
        return switch (code) {
            case "too-deep" -> 400;
            case "forbidden", "kicked", "banned" -> 403;
            case "peer-offline", "not-found", "not-hosted" -> 404;
            case "too-large" -> 413;
            case "no-handler" -> 422;
            case "inbox-full", "queue-full", "too-many" -> 429;
            default -> 503;
        };
    }
}
