package dev.shardwire.gateway.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.MessageStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HomeLanesTest {
    private static final Optional<URI> HERE = Optional.empty();
    private static final Optional<URI> THERE = Optional.of(URI.create("http://there"));

    private final List<String> started = new ArrayList<>();
    private Optional<URI> home = HERE;
    private final HomeLanes lanes = new HomeLanes(() -> home);

    @Test
    void aStreamMovesToANewHomeOnlyOnceItsSendsAtTheOldOneHaveEnded() {
        CompletableFuture<Void> first = send("bob", "1");
        CompletableFuture<Void> second = send("bob", "2");
        home = THERE;
        send("bob", "3");
        send("carol", "other");
        home = HERE;
        send("bob", "4");
        home = THERE;

        second.complete(null);
        assertThat(started).containsExactly("1 here", "2 here", "other there");
        first.completeExceptionally(new IllegalStateException());
        assertThat(started).endsWith("other there", "3 there", "4 there");
    }

    @Test
    void aLongQueueOfSendsThatEndOnTheSpotNeedsNoDeepStack() {
        CompletableFuture<Void> first = send("bob", "first");
        home = THERE;
        for (int i = 0; i < 100_000; i++) {
            send("bob", "later").complete(null);
        }

        first.complete(null);

        assertThat(started).hasSize(100_001);
    }

    private CompletableFuture<Void> send(String target, String name) {
        CompletableFuture<Void> outcome = new CompletableFuture<>();
        lanes.add(new MessageStream("alice", target, Priority.BULK, Interface.NETWORK), (from, onEnd) -> {
            started.add(name + (from.isEmpty() ? " here" : " there"));
            outcome.whenComplete((done, failure) -> onEnd.run());
        });
        return outcome;
    }
}
