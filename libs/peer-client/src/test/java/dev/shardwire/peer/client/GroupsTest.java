package dev.shardwire.peer.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frame;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class GroupsTest extends WithGateway {
    @Test
    void aJoinIsRepeatedAndItsHistoryIsHandledOnce() throws InterruptedException {
        record("CHAT");
        connect();
        join(Join.of("a/").withLast(5));
        deliver("CHAT", 1, "'id':'m1','group':'/a'");
        hears("CHAT 1");

        reconnect();
        Frame again = socket.expect("join");
        deliver("CHAT", 1, "'id':'m1','group':'/a','history':true");
        deliver("CHAT", 2, "'id':'m2','group':'/a','history':true");
        socket.ok(again);

        assertThat(again.toString()).contains("\"bus\":\"/a\",\"last\":5");
        hears("CHAT 2", "gap /a");
    }

    @Test
    void aJoinWaitsOutAnOutage() throws InterruptedException {
        connect();
        CompletableFuture<Void> joined = client.join("/a");

        socket.refuse(socket.expect("join"), 503, "unavailable");
        socket.ok(socket.expect("join"));

        get(joined);
        assertThat(heard).isEmpty();
    }

    @Test
    void theMembersFollowTheirChanges() throws InterruptedException {
        connect();
        join(Join.of("/a").withPresence());

        socket.send("{'type':'members','group':'/a','members':[{'id':'Ben','role':'member','online':true}]}");
        socket.send("{'type':'presence','group':'/a','peer':'Cy','online':false,'role':'listener'}");
        socket.send("{'type':'presence','group':'/a','peer':'Ben','online':false}");

        hears("members /a 1", "presence /a Cy false", "members /a 2", "presence /a Ben false", "members /a 1");
        assertThat(client.members("a")).containsExactly(new Member("Cy", Role.LISTENER, false));

        reconnect();
        socket.send("{'type':'members','group':'/a','members':[{'id':'Di','role':'member','online':true}]}");

        hears("presence /a Cy false", "presence /a Di true", "members /a 1");
    }

    @Test
    void aReconnectTellsWhichRolesWereKeptAndJoinsOnlyThoseAgain() throws InterruptedException {
        connect();
        socket.send("{'type':'joined','group':'/kept','role':'member'}");
        socket.send("{'type':'joined','group':'/lost','role':'listener'}");
        hears("joined /kept MEMBER", "joined /lost LISTENER");
        join(Join.of("/kept").withPresence());
        join(Join.of("/lost").withPresence());

        reconnect("'joining':true");
        roundTrip();
        socket.send("{'type':'joined','group':'/kept','role':'member'}");
        socket.send("{'type':'joined-end'}");

        hears("gap /kept", "left /lost");
        Frame again = socket.expect("join");
        assertThat(again.text("bus")).isEqualTo("/kept");
        socket.ok(again);
        roundTrip();
        assertThat(refusalOf(client.leave("/kept")).code()).isEqualTo("forbidden");

        reconnect();
        hears("left /kept");
        roundTrip();
    }

    @Test
    void aGroupThatWasLeftOrHasEndedIsNotJoinedAgain() throws InterruptedException {
        connect();
        for (String bus : List.of("/left", "/gone", "/old")) {
            join(Join.of(bus));
        }
        socket.send("{'type':'left','group':'/left'}");
        socket.send("{'type':'error','group':'/gone','status':404,'code':'bus-gone','detail':'No.'}");
        socket.send("{'type':'moved','group':'/old','bus':'/new'}");
        hears("left /left", "ended /gone bus-gone", "moved /old /new");
        CompletableFuture<Void> left = client.leave("/new");
        Frame leave = socket.expect("leave");
        assertThat(leave.text("bus")).isEqualTo("/old");
        socket.ok(leave);
        get(left);

        reconnect();

        roundTrip();
    }

    @Test
    void aRepeatedJoinThatCrossesALeftIsTakenBack() throws InterruptedException {
        connect();
        join(Join.of("/a"));
        reconnect();
        socket.expect("join");

        socket.send("{'type':'left','group':'/a'}");

        hears("left /a");
        assertThat(socket.expect("leave").text("bus")).isEqualTo("/a");
    }

    @Test
    void aGroupThatRefusesTheNextSocketHasEnded() throws InterruptedException {
        connect();
        join(Join.of("/a"));
        reconnect();

        socket.refuse(socket.expect("join"), 403, "forbidden");

        hears("ended /a forbidden");
    }

    @Test
    void aRepeatedJoinThatIsOverTheBudgetIsTriedAgain() throws InterruptedException {
        connect();
        join(Join.of("/a").withLast(50));
        reconnect();

        socket.refuse(socket.expect("join"), 429, "too-many");
        socket.ok(socket.expect("join"));

        hears("gap /a");
    }

    @Test
    void joinsWithAHistoryGoAtOnceAndThoseOfLostRolesEndAsLeft() throws InterruptedException {
        connect();
        for (String bus : List.of("/kept", "/lost", "/claimed")) {
            socket.send("{'type':'joined','group':'%s','role':'member'}".formatted(bus));
            hears("joined " + bus + " MEMBER");
            join(Join.of(bus).withLast(5));
        }

        reconnect("'joining':true");
        for (Frame join : List.of(socket.expect("join"), socket.expect("join"), socket.expect("join"))) {
            if ("/lost".equals(join.text("bus"))) {
                socket.refuse(join, 403, "forbidden");
            } else {
                socket.ok(join);
            }
        }
        socket.send("{'type':'joined','group':'/kept','role':'member'}");
        socket.send("{'type':'joined-end'}");

        assertThat(socket.query("joins")).containsExactly("3");
        hears("gap /kept");
        assertThat(socket.expect("leave").text("bus")).isEqualTo("/claimed");
        roundTrip();
        assertThat(List.of(heard.take(), heard.take())).containsExactlyInAnyOrder("left /lost", "left /claimed");
    }

    @Test
    void leavingEndsAJoinThatWaits() {
        CompletableFuture<Void> joined = client.join("/a");

        get(client.leave("/a"));

        assertThat(refusalOf(joined).code()).isEqualTo("cancelled");
    }

    private void join(Join group) throws InterruptedException {
        CompletableFuture<Void> joined = client.join(group);
        socket.ok(socket.expect("join"));
        get(joined);
    }
}
