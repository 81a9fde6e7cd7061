package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.commit.MessageId;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Producer;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WholeRunsTest {
    private final Scenario scenario = new Scenario("/ship");

    @Test
    void onlyPublishesThatNothingButTheirAddressCanRefuseGoTogether() {
        assertThat(treatsAlike(publish("/ship", "t", 0, null, 0), 1024)).isTrue();
        assertThat(List.of(
                        publish("/none", "t", 0, null, 0),
                        publish("/ship", Topics.GROUP, 0, null, 0),
                        publish("/ship", "t", 1, null, 0),
                        publish("/ship", "t", 0, "key", 0),
                        publish("/ship", "t", 0, null, 1)))
                .noneMatch(publish -> treatsAlike(publish, 4));
    }

    @Test
    void aRunWhosePathsWouldOverfillAnEntryDoesNot() {
        String path = longPath();

        assertThat(treatsAlike(publish(path, "t", 0, null, 0), 512)).isTrue();
        assertThat(treatsAlike(publish(path, "t", 0, null, 0), 1024)).isFalse();
    }

    @Test
    void norDoesOneWhoseHeadersWould() {
        Publish plain = publish("/ship", "t", 0, null, 0);
        var labelled = new Publish(plain.address(), plain.data(), 0, null, "{\"h\":\"" + "x".repeat(400) + "\"}", 0);

        assertThat(treatsAlike(labelled, 512)).isTrue();
        assertThat(treatsAlike(labelled, 1024)).isFalse();
    }

    @Test
    void norDoesOneInAWorldThatSimulatesAllData() {
        scenario.editWorld(BusState.DEFAULT_WORLD, (rules, old) -> old.withSizeFromData(true));

        assertThat(treatsAlike(publish("/ship", "t", 0, null, 0), 4)).isFalse();
    }

    @Test
    void norDoesOneThatWouldMakeTooManyJobs() {
        for (int queue = 0; queue < 5; queue++) {
            WorkQueuesTest.open(scenario, scenario.bus("/ship").id(), "q" + queue, "job", "");
        }

        assertThat(treatsAlike(publish("/ship", "job", 0, null, 0), 512)).isTrue();
        assertThat(treatsAlike(publish("/ship", "job", 0, null, 0), 1024)).isFalse();
        assertThat(treatsAlike(publish("/ship", "other", 0, null, 0), 1024)).isTrue();
    }

    @Test
    void aRunThatStartsWithAPublishedNumberMustBeRepeated() {
        Publish publish = publish("/ship", "t", 0, null, 0);
        var producer = new Producer("p", "token", "1,1,epoch.1.1");
        var outcome = new CompletableFuture<String>();

        scenario.committer()
                .submit(new Submission(
                        List.of(publish, publish),
                        new Submission.Author("", Grant.EVERYTHING),
                        new PendingWrites(null),
                        producer,
                        1,
                        null,
                        new Submission.Callback() {
                            @Override
                            public void accepted(List<MessageId> ids, String entryPrefix) {
                                outcome.complete(ids.toString());
                            }

                            @Override
                            public void refused(Refusal refusal) {
                                outcome.complete(refusal.code());
                            }
                        }));
        scenario.advance(Duration.ZERO);

        assertThat(outcome).isCompletedWithValue("unavailable");
        assertThat(producer.isInterrupted()).isTrue();
    }

    @Test
    void pathsCountOnceTowardsTheirLimitAlsoWhereEachPublishIsChecked() {
        Publish real = publish(longPath(), "t", 0, null, 0).real();
        scenario.editWorld(BusState.DEFAULT_WORLD, (rules, old) -> old.withSizeFromData(true));

        var within = scenario.submit(new PendingWrites(null), Collections.nCopies(10_000, real));
        var beyond = scenario.submit(new PendingWrites(null), Collections.nCopies(10_500, real));
        scenario.advance(Duration.ZERO);

        assertThat(within).isCompleted();
        assertThat(beyond).isCompletedExceptionally();
    }

    /** Of 409 characters. */
    private String longPath() {
        String path = "/ship";
        for (int depth = 0; depth < 4; depth++) {
            path += "/" + "x".repeat(100);
            scenario.create(path, LinkSettings.UNLIMITED);
        }
        return path;
    }

    private boolean treatsAlike(Publish publish, int count) {
        return scenario.committer().treatsAlike(publish, count);
    }

    private static Publish publish(String bus, String topic, double size, String key, int retain) {
        return new Publish(
                new Publish.Address(Scenario.ref(bus), null, topic), RawJson.NULL.bytes(), size, key, "", retain);
    }
}
