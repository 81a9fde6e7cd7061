package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.api.FeedPage;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.web.feed.Feed.Page;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Feeds on a router that has room for three large messages. */
class FeedPageTest {
    private static final RawJson LARGE = RawJson.of("x".repeat(100_000));

    private final Scenario scenario = new Scenario(400_000, "/A");

    @Test
    void allFeedsThatWaitForAMessageShareItsBytesEvenWithOneSubject() {
        List<Feed> feeds =
                Stream.generate(() -> new Feed("backend", "t")).limit(200).toList();
        scenario.publish("/A", "t", LARGE);

        byte[] data = feeds.get(0).largeData().get(0);
        assertThat(feeds).allMatch(feed -> feed.largeData().equals(List.of(data)));
        assertThat(scenario.unwritten().usedBytes()).isEqualTo(data.length);
        feeds.forEach(feed -> feed.page.close());
        assertThat(scenario.unwritten().usedBytes()).isZero();
    }

    @Test
    void aPageEndsAtItsShareAndTheNextStartsThere() {
        List<String> ids = Stream.generate(() -> scenario.publish("/A", "t", LARGE))
                .limit(3)
                .toList();
        Feed feed = new Feed(null, "t");

        assertThat(feed.largeData()).hasSize(2);
        String cursor = feed.read.join().cursor();
        assertThat(new Reader(scenario).resume("s", "/A", "t", cursor).what()).containsExactly(ids.get(2));
    }

    @Test
    void theFeedsOfOneSubjectLeaveRoomForOthersHoweverManyTheyAre() {
        scenario.publish("/A", "t", LARGE);
        List<Feed> ofOne =
                Stream.generate(() -> new Feed("greedy", "t")).limit(50).toList();

        assertThat(ofOne).filteredOn(feed -> feed.read.isDone()).hasSize(2);
        assertThat(new Feed("other", "t").largeData()).hasSize(1);
    }

    @Test
    void withoutRoomAReadWaitsInTurnAndIsRefusedOnceItsTimeIsUp() {
        scenario.publish("/A", "t", LARGE);
        scenario.publish("/A", "small", RawJson.NULL);
        List<Feed> unwritten =
                Stream.generate(() -> new Feed(null, "t")).limit(3).toList();
        Feed impatient = new Feed(null, "t");
        Feed first = new Feed(null, "t");
        Feed second = new Feed(null, "t");
        assertThat(new Feed(null, "small").read).isCompleted();

        impatient.page.stopWaiting();
        assertThatThrownBy(() -> impatient.read.getNow(null)).hasMessageContaining("large message");
        unwritten.get(0).page.close();
        scenario.advance(Duration.ZERO);
        assertThat(first.largeData()).hasSize(1);
        assertThat(second.read).isNotDone();

        second.page.close();
        assertThat(scenario.unwritten().waitingLeases()).isZero();
    }

    /** Reads from the oldest message, and writes nothing. */
    private final class Feed {
        final FeedPage page;
        final CompletableFuture<Page> read;

        Feed(String subject, String pattern) {
            page = new FeedPage(scenario.dispatcher(), scenario.encoder(), subject, Grant.EVERYTHING, 100);
            read = page.read(pattern, scenario.bus("/A"), Start.oldest(scenario.bus("/A")));
            scenario.advance(Duration.ZERO);
        }

        List<byte[]> largeData() {
            assertThat(read).isCompleted();
            return read.join().json().stream()
                    .filter(part -> part.length > 100_000)
                    .toList();
        }
    }
}
