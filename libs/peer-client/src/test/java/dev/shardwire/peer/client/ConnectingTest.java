package dev.shardwire.peer.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.ScriptedService;
import dev.shardwire.wire.json.Frame;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ConnectingTest extends WithGateway {
    @Test
    void aHandshakeNamesEachKindOfHandlerApart() throws InterruptedException {
        record("NOTE");
        Listening withComma = record("A,B");
        client.serve("BUY", request -> 1);

        connect();

        assertThat(socket.query("objects")).containsExactly("NOTE");
        assertThat(socket.query("requests")).containsExactly("BUY");
        assertThat(socket.query("ignoring")).isEmpty();
        Frame listen = socket.expect("listen");
        assertThat(listen.toString()).contains("\"prefix\":\"A,B\",\"only\":\"objects\"");
        socket.ok(listen);
        get(withComma.ready());
    }

    @Test
    void aLaterConnectionResumesTheSameSession() throws InterruptedException {
        connect();
        ScriptedService.Socket first = socket;

        reconnect();

        assertThat(first.query("resume")).isEmpty();
        assertThat(socket.query("resume")).containsExactly("true");
        assertThat(socket.query("attempt")).containsExactly("2");
        assertThat(socket.query("session")).hasSize(1).isEqualTo(first.query("session"));
    }

    @Test
    void givingUpEveryPrefixKeepsTheNamedOnes() throws InterruptedException {
        record("NOTE");
        Listening all = record("*");
        connect();

        all.close();

        assertThat(socket.expect("unlisten").text("prefix")).isEqualTo("*");
        assertThat(socket.expect("listen").text("prefix")).isEqualTo("NOTE");
    }

    @Test
    void aRefusedPrefixStaysOutOfTheNextHandshake() throws InterruptedException {
        connect();
        Listening refused = record("NOTE");
        socket.refuse(socket.expect("listen"), 429, "too-many");
        assertThat(refusalOf(refused.ready()).code()).isEqualTo("too-many");
        hears("error too-many");

        reconnect();

        assertThat(socket.query("objects")).isEmpty();
    }

    @Test
    void theIgnoreListIsAnnouncedAndHoldsUntilItIsRepeated() throws InterruptedException {
        record("NOTE");
        CompletableFuture<Void> ignored = client.ignore(List.of("Ben"));
        connect();
        socket.ok(socket.expect("ignore"));
        get(ignored);

        reconnect();
        deliver("NOTE", 1, "'id':'a'");
        socket.send("{'type':'object','id':'b','sender':'Cy','prefix':'NOTE','data':2}");

        assertThat(socket.query("ignoring")).containsExactly("true");
        assertThat(socket.expect("ignore").raw("peers")).hasToString("[\"Ben\"]");
        hears("NOTE 2");
    }

    @Test
    void aPeerWhoseAnnouncedListIsRefusedDoesNotStayHidden() throws InterruptedException {
        CompletableFuture<Void> ignored = client.ignore(List.of("Ben"));
        connect();

        socket.refuse(socket.expect("ignore"), 429, "too-many");

        assertThat(refusalOf(ignored).code()).isEqualTo("too-many");
        assertThat(gateway.accept().query("ignoring")).isEmpty();
    }

    @Test
    void theLastGrantedWatchIsRepeated() throws InterruptedException {
        connect();
        CompletableFuture<Void> watched = client.watch(List.of("Ben"));
        socket.ok(socket.expect("watch"));
        get(watched);
        CompletableFuture<Void> refused = client.watch(List.of("Cy"));
        socket.refuse(socket.expect("watch"), 429, "too-many");
        refusalOf(refused);

        reconnect();

        assertThat(socket.expect("watch").raw("peers")).hasToString("[\"Ben\"]");
        socket.send("{'type':'presence','peer':'Ben','online':true}");
        socket.send("{'type':'presence','peer':'Ben','online':true}");
        socket.send("{'type':'presence','peer':'Ben','online':false}");
        hears("presence null Ben true", "presence null Ben false");
    }

    @Test
    void aBanEndsEveryCallWithItsReason() throws InterruptedException {
        client.start();
        socket = gateway.accept();
        var waiting = List.of(
                client.ready(), client.send("Ben", "NOTE", ONE), client.join("/a"), client.request("Ben", "BUY", ONE));

        socket.send(
                "{'type':'error','status':403,'code':'banned','detail':'No.','reason':'Bot','until':'2030-01-01T00:00:00Z'}");

        hears("banned Bot 2030-01-01T00:00:00Z");
        assertThat(waiting)
                .allSatisfy(call -> assertThat(refusalOf(call).code()).isEqualTo("banned"));
        assertThat(refusalOf(client.send("Ben", "NOTE", ONE)).code()).isEqualTo("banned");
    }

    @Test
    void aKickedPeerDoesNotComeBack() throws InterruptedException {
        connect();

        socket.send("{'type':'error','status':403,'code':'kicked','detail':'No.','reason':'Idle'}");
        socket.close(4007);

        hears("connected false", "kicked Idle null");
        assertThat(gateway.staysAlone()).isTrue();
        assertThat(heard).isEmpty();
    }

    @Test
    void norDoesASupersededOne() throws InterruptedException {
        connect();
        CompletableFuture<Delivery> sent = client.send("Ben", "NOTE", ONE);
        socket.expect("send");

        socket.close(4003);

        hears("connected false", "superseded");
        assertThat(refusalOf(sent)).hasMessageContainingAll("superseded", "may have been delivered");
        assertThat(gateway.staysAlone()).isTrue();
    }
}
