package dev.shardwire.peer.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frame;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReceivingTest extends WithGateway {
    private final Semaphore gate = new Semaphore(0);

    @Test
    void mailIsAcknowledgedOnlyOnceItIsHandled() throws InterruptedException {
        holdAt("MAIL");
        connect("'hosted':true");
        deliver("MAIL", 1, "'id':'a','cursor':'c1'");
        hears("held");
        roundTrip();

        gate.release();

        expectAck("MAIL", "c1");
    }

    @Test
    void aNewSocketGoesOnAfterWhatWasReceivedAndRepeatsALostAcknowledgement() throws InterruptedException {
        record("MAIL");
        connect("'hosted':true", "'cursor':'c0'");
        deliver("MAIL", 1, "'id':'a','cursor':'c1'");
        hears("MAIL 1");
        socket.expect("ack");

        reconnect("'hosted':true");

        assertThat(socket.query("after")).containsExactly("c1");
        expectAck("MAIL", "c1");
    }

    @Test
    void mailWithoutAHandlerWaitsAndHoldsUpNoOther() throws InterruptedException {
        record("MAIL");
        connect("'hosted':true");
        deliver("GIFT", 1, "'id':'a','cursor':'c1'");
        deliver("MAIL", 2, "'id':'b','cursor':'c2'");
        hears("MAIL 2");
        expectAck("MAIL", "c2");

        record("GIFT");

        hears("GIFT 1");
        socket.expect("listen");
        expectAck("GIFT", "c1");
    }

    @Test
    void mailWhoseHandlerWasClosedMeanwhileGoesToTheNextInOrder() throws InterruptedException {
        holdAt("HOLD");
        Listening first = record("MAIL");
        connect("'hosted':true");
        deliver("HOLD", 0, "'id':'h'");
        hears("held");
        deliver("MAIL", 1, "'id':'a','cursor':'c1'");
        deliver("MAIL", 2, "'id':'b','cursor':'c2'");
        roundTrip();

        first.close();
        client.handle("MAIL", message -> heard.add("next " + message.data()));
        gate.release();

        hears("next 1", "next 2");
        socket.expect("unlisten");
        socket.expect("listen");
        socket.drop();
    }

    @Test
    void closingAcknowledgesTheMailThatIsBeingHandled() throws InterruptedException {
        holdAt("MAIL");
        connect("'hosted':true");
        deliver("MAIL", 1, "'id':'a','cursor':'c1'");
        deliver("MAIL", 2, "'id':'b','cursor':'c2'");
        hears("held");

        CompletableFuture<Void> closed = client.closeAsync();
        gate.release();

        expectAck("MAIL", "c1");
        get(closed);
        assertThat(heard).isEmpty();
    }

    @Test
    void aGapInTheInboxIsToldAndMovesTheCursor() throws InterruptedException {
        connect("'hosted':true", "'cursor':'c0'");
        socket.send("{'type':'gap','cursor':'d0'}");
        hears("gap");

        reconnect("'hosted':true");

        assertThat(socket.query("after")).containsExactly("d0");
    }

    @Test
    void aSlotBelongsToOneSenderAndOneGroup() throws InterruptedException {
        holdAt("HOLD");
        client.handle("POS", message -> heard.add(message.data() + " skipped " + message.skipped()));
        connect();
        deliver("HOLD", 0, "'id':'h'");
        hears("held");

        deliver("POS", 1, "'transient':true,'replaces':'s','group':'/a','skipped':2");
        deliver("POS", 2, "'transient':true,'replaces':'s','group':'/b'");
        socket.send(
                "{'type':'object','sender':'Cy','prefix':'POS','data':3,'transient':true,'replaces':'s','group':'/a'}");
        deliver("POS", 4, "'transient':true,'replaces':'s','group':'/a'");
        roundTrip();
        gate.release();

        hears("2 skipped 0", "3 skipped 0", "4 skipped 3");
    }

    @Test
    void handlersThatAreTooFarBehindGetAGapAndANewSocket() throws InterruptedException {
        holdAt("HOLD");
        AtomicInteger handled = new AtomicInteger();
        client.handle("BIG", message -> handled.incrementAndGet());
        connect();
        deliver("HOLD", 0, "'id':'h'");
        for (int i = 0; i < 40; i++) {
            deliver("BIG", "'" + "x".repeat(1 << 20) + "'", "'id':'b'");
        }
        roundTrip();

        gate.release();

        hears("held", "gap", "connected false");
        assertThat(handled).hasValue(32);
    }

    private void holdAt(String prefix) {
        client.handle(prefix, message -> {
            heard.add("held");
            gate.acquire();
        });
    }

    private void expectAck(String prefix, String upTo) throws InterruptedException {
        Frame ack = socket.expect("ack");
        assertThat(ack.text("prefix") + " " + ack.text("upTo")).isEqualTo(prefix + " " + upTo);
        socket.ok(ack);
    }
}
