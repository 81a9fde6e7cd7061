package dev.shardwire.gateway.delivery;

import static dev.shardwire.gateway.delivery.DispatcherScenario.LAYER;
import static dev.shardwire.gateway.delivery.DispatcherScenario.envelope;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OnceOnlyTest {
    private static final int MESSAGES = 50_000;
    private static final Contents NOTE = Contents.of(new Structure("NOTE", RawJson.NULL), LAYER);

    private final CompletableFuture<Claims.Claim> claim = new CompletableFuture<>();
    private final OnceOnly onceOnly =
            new OnceOnly(messages -> claim, (message, outcome) -> outcome.accept(new Outcome.Delivered(message.id())));
    private final List<Integer> answered = new ArrayList<>();
    private final List<Integer> delivered = new ArrayList<>();

    @Test
    void aLongQueueWhoseClaimsFailOnTheSpotEndsInOrderAndHoldsUpNothingLater() {
        // Keyed and plain messages alternate, so that each claim is a batch of its own.
        IntStream.range(0, MESSAGES).forEach(number -> deliver(number, number % 2 == 0 ? "key" + number : null));
        assertThat(answered).isEmpty();

        claim.completeExceptionally(Refusal.unavailable("Redis is away."));
        deliver(MESSAGES + 1, null);

        assertThat(answered).hasSize(MESSAGES + 1).isSorted().doesNotHaveDuplicates();
        assertThat(delivered).hasSize(MESSAGES / 2 + 1).allMatch(number -> number % 2 == 1);
    }

    private void deliver(int number, String key) {
        Envelope envelope = envelope("ann", "bo", key, false);
        var message = new PeerMessage("g-" + number, envelope, MessageIds.FIRST, NOTE, new Stamp(1, 1));
        onceOnly.deliver(message, outcome -> {
            answered.add(number);
            if (outcome instanceof Outcome.Delivered) {
                delivered.add(number);
            }
        });
    }
}
