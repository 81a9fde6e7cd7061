package dev.shardwire.wire.socket;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TokensTest {
    private final EmbeddedChannel clock = new EmbeddedChannel();
    private final List<CompletableFuture<String>> calls = new ArrayList<>();
    private final Tokens tokens = new Tokens(clock.eventLoop(), () -> {
        CompletableFuture<String> call = new CompletableFuture<>();
        calls.add(call);
        return call;
    });

    @Test
    void aCallThatHangsCostsOneAttemptAndItsOlderTokenIsNeverUsed() {
        attemptInVain();

        CompletableFuture<String> second = tokens.get();
        calls.get(1).complete("new");
        calls.get(0).complete("old");

        assertThat(second).isCompletedWithValue("new");
        assertThat(tokens.get()).isNotDone();
    }

    @Test
    void aLateTokenServesTheNextAttemptOnly() {
        attemptInVain();

        calls.get(0).complete("late");

        assertThat(tokens.get()).isCompletedWithValue("late");
        assertThat(tokens.get()).isNotDone();
    }

    @Test
    void onlySoManyCallsHangAtOnce() {
        for (int n = 0; n < 2 * Tokens.MAX_UNRETURNED; n++) {
            attemptInVain();
        }
        assertThat(calls).hasSize(Tokens.MAX_UNRETURNED);

        CompletableFuture<String> waiting = tokens.get();
        calls.get(0).complete("at last");

        assertThat(waiting).isCompletedWithValue("at last");
    }

    @Test
    void aWatchTellsOfEachNewTokenOnceAndEndsWithItsSocket() {
        List<String> told = new ArrayList<>();
        tokens.watch("a", () -> told.size() < 2, told::add);

        for (String answer : new String[] {"a", "b", null, "b", "c"}) {
            passSeconds(1);
            calls.get(calls.size() - 1).complete(answer);
        }
        passSeconds(1);

        assertThat(told).containsExactly("b", "c");
        assertThat(calls).hasSize(5);
    }

    private void passSeconds(int seconds) {
        clock.advanceTimeBy(seconds, SECONDS);
        clock.runScheduledPendingTasks();
    }

    private void attemptInVain() {
        CompletableFuture<String> attempt = tokens.get();
        passSeconds(3);
        assertThat(attempt).failsWithin(0, SECONDS).withThrowableThat().withMessageContaining("has not returned");
    }
}
