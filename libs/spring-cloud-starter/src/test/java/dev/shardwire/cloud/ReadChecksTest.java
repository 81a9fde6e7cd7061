package dev.shardwire.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReadChecksTest {
    private final List<CompletableFuture<String>> asked = new ArrayList<>();
    private long nowNanos;
    private final ReadChecks checks = new ReadChecks(service -> ask(), () -> nowNanos);

    @Test
    void allCallersShareOneQuestionUntilTheConnectionChanges() {
        checks.check("mail").cancel(false);
        CompletableFuture<?> patient = checks.check("mail");
        asked.get(0).complete("allowed");
        nowNanos += Duration.ofDays(1).toNanos();

        assertThat(patient).isCompleted();
        assertThat(checks.check("mail")).isCompleted();
        assertThat(asked).hasSize(1);

        checks.forget();
        assertThat(checks.check("mail")).isNotDone();
    }

    @Test
    void aRefusalIsAskedAboutAgainAfterASecond() {
        assertThat(checks.check("mail")).isNotDone();
        asked.get(0).completeExceptionally(Refusal.forbidden("Not this service."));

        nowNanos += ReadChecks.REFUSAL_LIFE.toNanos() - 1;
        assertThat(checks.check("mail")).isCompletedExceptionally();
        nowNanos++;
        assertThat(checks.check("mail")).isNotDone();
    }

    @Test
    void endlessNamesDoNotFillTheMemory() {
        for (int name = 0; name <= ReadChecks.MAX_SERVICES; name++) {
            assertThat(checks.check("service-" + name)).isNotDone();
            asked.get(name).complete("allowed");
        }

        assertThat(checks.check("service-0")).isNotDone();
    }

    private CompletableFuture<String> ask() {
        CompletableFuture<String> answer = new CompletableFuture<>();
        asked.add(answer);
        return answer;
    }
}
