package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ResumingTest extends WithScript implements BusListener {
    private final List<String> heard = new CopyOnWriteArrayList<>();
    private String sub;

    @Test
    void aNewSocketAsksForTheSameBusAfterTheLastCursor() throws InterruptedException {
        Subscription subscription = subscribe(null);
        deliver("c1");
        socket.send("{'type':'cursor','sub':'%s','cursor':'c2'}".formatted(sub));
        until(() -> subscription.cursor().equals(Optional.of("c2")));

        reconnect();

        Frame again = accept("c9");
        assertThat(List.of("bus", "pattern", "after")).map(again::text).containsExactly("bus-7", "hull.>", "c2");
        deliver("c3");
        until(() -> heard.size() == 2);
        assertThat(heard).containsExactly("c1", "c3");
    }

    @Test
    void oneThatHasHeardNothingResumesFromWhereItWasAcceptedAndNotFromNow() throws InterruptedException {
        subscribe("now");

        reconnect();

        assertThat(accept("c9").text("after")).isEqualTo("c0");
    }

    @Test
    void aSavedCursorHoldsUntilSomethingFollowsIt() throws InterruptedException {
        Subscription subscription = subscribe("saved");

        reconnect();

        assertThat(accept("c9").text("after")).isEqualTo("saved");
        assertThat(subscription.cursor()).contains("saved");
    }

    @Test
    void aGapIsToldInItsPlaceAndResumedFrom() throws InterruptedException {
        subscribe(null);
        deliver("c1");
        socket.send("{'type':'gap','sub':'%s','cursor':'c5'}".formatted(sub));
        until(() -> heard.size() == 2);

        reconnect();

        assertThat(accept("c9").text("after")).isEqualTo("c5");
        deliver("c6");
        until(() -> heard.size() == 3);
        assertThat(heard).containsExactly("c1", "gap", "c6");
    }

    @Test
    void aRouterThatHasLostRedisIsLeft() throws InterruptedException {
        subscribe(null);

        socket.send("{'type':'stale'}");

        connect();
        assertThat(accept("c9").text("after")).isEqualTo("c0");
    }

    @Test
    void oneWhosePartitionIsAwayIsMadeAgainOnTheSameSocketWhileOthersGoOn() throws InterruptedException {
        subscribe("a0");
        String stale = sub;
        subscribe("b0");

        socket.send("{'type':'stale','sub':'%s'}".formatted(stale));

        assertThat(socket.expect("unsubscribe").text("sub")).isEqualTo(stale);
        socket.refuseIn(1, socket.expect("subscribe"));
        deliver("b1");
        socket.refuseIn(1, socket.expect("subscribe"));
        sub = stale;
        deliver("a1");
        assertThat(accept("a9").text("after")).isEqualTo("a0");
        deliver("a1");
        deliver("a2");
        until(() -> heard.contains("a2"));
        assertThat(heard).containsExactly("away", "b1", "a1", "a2");
    }

    @Test
    void ofThoseThatWaitForAPartitionOneAsksAtATimeAndAnyAnswerBringsTheRest() throws InterruptedException {
        for (String cursor : List.of("a", "b", "c")) {
            subscribe(cursor);
        }
        reconnect();
        List<Frame> again = List.of(socket.expect("subscribe"), socket.expect("subscribe"), socket.expect("subscribe"));
        again.forEach(request -> socket.refuseIn(1, request));

        Frame probe = socket.expect("subscribe");
        socket.refuse(probe, 404, "not-found");
        until(() -> heard.contains("bus-gone"));
        // The others are asked for with that answer, and so before this one.
        client.subscribe("/ship", ">", "d", this);

        assertThat(List.of(probe, accept("c9"), accept("c9"), accept("c9")))
                .map(request -> request.text("after"))
                .containsExactly("a", "b", "c", "d");
    }

    @Test
    void aRouterThatIsFullIsAskedAgain() throws InterruptedException {
        subscribe(null);
        reconnect();

        socket.refuse(socket.expect("subscribe"), 429, "too-many");

        assertThat(accept("c9").text("after")).isEqualTo("c0");
        assertThat(heard).isEmpty();
    }

    @Test
    void aBusThatWasDeletedMeanwhileEndsTheSubscription() throws InterruptedException {
        subscribe(null);
        reconnect();

        socket.refuse(socket.expect("subscribe"), 404, "not-found");

        until(() -> !heard.isEmpty());
        assertThat(heard).containsExactly("bus-gone");
    }

    @Override
    public void onMessage(Message message) {
        heard.add(message.cursor());
    }

    @Override
    public void onGap() {
        heard.add("gap");
    }

    @Override
    public void onPartitionAway() {
        heard.add("away");
    }

    @Override
    public void onEnded(Refusal why) {
        heard.add(why.code());
    }

    private Subscription subscribe(String after) throws InterruptedException {
        Subscription subscription = client.subscribe("/ship", "hull.>", after, this);
        accept("c0");
        get(subscription.ready());
        return subscription;
    }

    private Frame accept(String latestCursor) throws InterruptedException {
        Frame request = socket.expect("subscribe");
        sub = request.text("sub");
        socket.ok(request, "'bus':'bus-7'", "'path':'/ship'", "'cursor':'" + latestCursor + "'");
        return request;
    }

    private void deliver(String cursor) {
        socket.send("{'type':'message','sub':'%s','id':'i','cursor':'%s','topic':'t','sender':'/a','bus':'/a','data':1}"
                .formatted(sub, cursor));
    }
}
