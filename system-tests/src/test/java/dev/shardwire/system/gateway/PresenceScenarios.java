package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.frame;
import static dev.shardwire.system.gateway.Peers.newId;
import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

abstract class PresenceScenarios extends TwoGateways {
    PresenceScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void aGroupsMembersComeFirstAndThenEachChange() {
        String group = newBus("");
        ObjectPeer viewer = peers.object(first.http(), "A " + newId(), "");
        String away = "B " + newId();
        first.http().put(memberUrl(group, away), Map.of("role", "listener")).expect(200);
        viewer.socket().ok(frame("join", "bus", group, "presence", true));
        JsonNode members = TestJson.parse("""
                [{"id":"%s","role":"member","online":true},{"id":"%s","role":"listener","online":false}]""".formatted(viewer.id(), away));
        assertThat(viewer.socket().await("members").get("members")).isEqualTo(members);
        await().untilAsserted(() -> assertThat(
                        second.http().get(groupUrl(group) + "/members").json().get("members"))
                .isEqualTo(members));

        peers.object(second.http(), away, "");
        assertThat(next(viewer)).isEqualTo(away + " true listener");
        second.http().put(memberUrl(group, away), Map.of("role", "member")).expect(200);
        assertThat(next(viewer)).isEqualTo(away + " true member");
        second.http().delete(memberUrl(group, away)).expect(204);
        assertThat(next(viewer)).isEqualTo(away + " false");

        ObjectPeer guest = peers.object(second);
        guest.socket().ok(frame("join", "bus", group));
        assertThat(next(viewer)).isEqualTo(guest.id() + " true member");
        guest.socket().ok(frame("leave", "bus", group));
        assertThat(next(viewer)).isEqualTo(guest.id() + " false");
    }

    @Test
    void aReconnectShowsNothingAndAnEndShowsOnce() {
        String group = newBus("");
        ObjectPeer viewer = peers.object(first);
        ObjectPeer mover = peers.object(first);
        ObjectPeer quitter = peers.object(second);
        List.of(mover, quitter).forEach(peer -> peer.socket().ok(frame("join", "bus", group)));
        await().until(() -> first.http()
                        .get(groupUrl(group) + "/members")
                        .json()
                        .get("members")
                        .size()
                == 2);
        viewer.socket().ok(frame("join", "bus", group, "presence", true));
        viewer.socket().ok(frame("watch", "peers", List.of(mover.id(), quitter.id())));
        assertThat(List.of(next(viewer), next(viewer)))
                .containsExactlyInAnyOrder(mover.id() + " true", quitter.id() + " true");

        mover.socket().abort();
        peers.object(second.http(), mover.id(), "").socket().ok(frame("join", "bus", group));
        quitter.socket().abort();

        // The mover's linger began first, so any word of it would come first.
        assertThat(List.of(next(viewer), next(viewer))).containsOnly(quitter.id() + " false");
        viewer.socket().request(frame("ping"));
        assertThat(viewer.socket().drain()).noneMatch(frame -> frame.has("online"));
    }

    @Test
    void toSomeoneWhomItIgnoresAPeerLooksOffline() {
        String group = newBus("");
        ObjectPeer pest = peers.object(first);
        ObjectPeer friend = peers.object(first);
        Hosted hosted = peers.hosted(second, Map.of("ignore", List.of(pest.id())));
        String unhosted = newId();
        for (ObjectPeer viewer : List.of(pest, friend)) {
            viewer.socket().ok(frame("watch", "peers", List.of(hosted.id(), unhosted)));
            assertThat(List.of(next(viewer), next(viewer))).allMatch(state -> state.endsWith(" false"));
        }

        peers.object(second.http(), hosted.id(), "").socket().ok(frame("join", "bus", group));
        assertThat(next(friend)).isEqualTo(hosted.id() + " true");
        TestSocket late =
                peers.object(second.http(), unhosted, "&ignoring=true").socket();
        late.ok(frame("ignore", "peers", List.of(pest.id())));
        assertThat(next(friend)).isEqualTo(unhosted + " true");
        pest.socket().ok(frame("join", "bus", group, "presence", true));
        assertThat(texts(pest.socket().await("members").get("members"), "id")).containsExactly(pest.id());
        assertThat(pest.socket().drain()).isEmpty();
        assertThat(outcome(pest.socket().request(sendFrame(unhosted, 1, "transient", true))))
                .isEqualTo("peer-offline");

        late.ok(frame("ignore", "peers", List.of(friend.id())));
        assertThat(next(pest)).isEqualTo(unhosted + " true");
        assertThat(next(friend)).isEqualTo(unhosted + " false");
    }

    @Test
    void aThousandFriendsCanBeWatchedAndNoMore() {
        ObjectPeer viewer = peers.object(first);
        List<String> friends =
                IntStream.rangeClosed(0, 1_000).mapToObj(n -> "friend-" + n).toList();
        assertThat(outcome(viewer.socket().request(frame("watch", "peers", friends))))
                .isEqualTo("too-many");
        viewer.socket().ok(frame("watch", "peers", friends.subList(0, 1_000)));
        assertThat(viewer.socket().drain()).hasSize(1_000);
    }

    private static String next(ObjectPeer viewer) {
        JsonNode change = viewer.socket().await("presence");
        return (change.get("peer").asString() + " " + change.get("online") + " "
                        + change.path("role").asString(""))
                .strip();
    }
}
