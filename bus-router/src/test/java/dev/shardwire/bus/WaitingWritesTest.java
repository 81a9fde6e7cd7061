package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Publishes and edits hold their sender's share of one pool until they are answered. */
class WaitingWritesTest {
    private static final byte[] LARGE = RawJson.of("x".repeat(100_000)).bytes();

    private final Scenario scenario = new Scenario("/A");

    @Test
    void aSenderWithManySocketsUsesUpOnlyItsOwnShare() {
        List<PendingWrites> sockets =
                Stream.generate(() -> new PendingWrites("Ann")).limit(10).toList();
        List<CompletableFuture<String>> flood = new ArrayList<>();
        for (int n = 0; n < 3200; n++) {
            flood.add(submit(sockets.get(n % 10), "/A", LARGE, 0));
        }
        assertThat(scenario.writes().usedBytes())
                .isBetween(8L << 20, scenario.writes().sizeBytes() / 2);
        assertThatThrownBy(() -> flood.get(3199).getNow("")).hasMessageContaining("unavailable");

        CompletableFuture<String> other = submit(new PendingWrites("Bob"), "/A", LARGE, 0);
        scenario.advance(Duration.ZERO);
        assertThat(other).isCompleted();
        assertThat(scenario.writes().usedBytes()).isZero();
    }

    @Test
    void waitingEditsAreBoundedToo() {
        List<CompletableFuture<?>> flood = Stream.<CompletableFuture<?>>generate(() -> create("Ann"))
                .limit(80_000)
                .toList();
        assertThat(flood.stream().filter(edit -> !edit.isDone()).count()).isBetween(1000L, 4000L);

        CompletableFuture<?> other = create("Bob");
        scenario.advance(Duration.ZERO);
        assertThat(other).isCompleted();
        assertThat(scenario.writes().usedBytes()).isZero();
    }

    @Test
    void everyLeaseComesBackWhateverTheOutcome() {
        Random random = new Random(1);
        List<PendingWrites> sockets =
                List.of(new PendingWrites(null), new PendingWrites("Ann"), new PendingWrites("Ann"));
        for (int round = 0; round < 50; round++) {
            List<CompletableFuture<?>> answers = new ArrayList<>(List.of(create("Ann")));
            for (int n = 0; n < 30; n++) {
                byte[] data = random.nextBoolean() ? LARGE : RawJson.NULL.bytes();
                String bus = random.nextInt(9) == 0 ? "/nowhere" : "/A";
                answers.add(submit(sockets.get(random.nextInt(3)), bus, data, random.nextInt(4) == 0 ? 1 : 0));
            }
            if (round % 3 == 0) {
                scenario.turnDown(new CommitResult.Stale(), new CommitResult.Full(Refusal.unavailable("full")));
            } else if (round % 3 == 1) {
                scenario.loseNextCommit();
            }
            scenario.advance(Duration.ofSeconds(1));

            assertThat(answers).allMatch(CompletableFuture::isDone);
            assertThat(scenario.writes().usedBytes()).as("round %d", round).isZero();
        }
    }

    private CompletableFuture<String> submit(PendingWrites socket, String bus, byte[] data, double size) {
        return scenario.submit(
                socket,
                List.of(new Publish(new Publish.Address(Scenario.ref(bus), null, "t"), data, size, null, "", 0)));
    }

    private CompletableFuture<?> create(String subject) {
        return scenario.committer().create(new PendingWrites(subject), new BusPath("/A/B"), null, LinkSettings.PERFECT);
    }
}
