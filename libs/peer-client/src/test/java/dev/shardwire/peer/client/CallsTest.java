package dev.shardwire.peer.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.Frame;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CallsTest extends WithGateway {
    @Test
    void aCallWaitsForReadyAndIsNeverRepeated() throws InterruptedException {
        CompletableFuture<Reply> reply = client.request("/zone", "BUY", ONE);
        client.start();
        gateway.accept().drop();
        connect();
        assertThat(socket.expect("request").has("deadlineMs")).isTrue();

        reconnect();

        assertThat(refusalOf(reply).isUnavailable()).isTrue();
        roundTrip();
    }

    @Test
    void theHandlerOfThePrefixItselfAnswersBeforeThatOfAll() throws InterruptedException {
        client.serve("*", request -> {
            throw new ResponderError("unknown", request.prefix());
        });
        client.serve("BUY", request -> request.sender() + " " + request.data());
        connect();

        call("a", "BUY", 20_000);
        assertThat(expectReply("a").text("data")).isEqualTo("Ben 1");
        call("b", "SELL", 20_000);
        assertThat(expectReply("b").raw("error")).hasToString("{\"code\":\"unknown\",\"detail\":\"SELL\"}");
    }

    @Test
    void anExpiredCallNeverStarts() throws InterruptedException {
        client.serve("*", 1, request -> heard.add(request.prefix()));
        connect();

        call("a", "LATE", -1);
        call("b", "TIMELY", 20_000);

        expectReply("b");
        assertThat(heard).containsExactly("TIMELY");
    }

    @Test
    void aCallThatWasOnItsWayToAClosedHandlerIsDeclined() throws InterruptedException {
        Listening shop = client.serve("BUY", request -> heard.add("ran"));
        connect();
        shop.close();
        assertThat(socket.expect("unlisten").text("only")).isEqualTo("requests");

        call("a", "BUY", 20_000);

        assertThat(expectReply("a").toString()).contains("did not run");
        assertThat(heard).isEmpty();
    }

    private void call(String id, String prefix, long leftMs) {
        socket.send("{'type':'request','id':'%s','sender':'Ben','prefix':'%s','data':1,'deadlineMs':%d}"
                .formatted(id, prefix, socket.nowMs() + leftMs));
    }

    private Frame expectReply(String id) throws InterruptedException {
        Frame reply = socket.expect("reply");
        assertThat(reply.text("id")).isEqualTo(id);
        socket.ok(reply);
        return reply;
    }
}
