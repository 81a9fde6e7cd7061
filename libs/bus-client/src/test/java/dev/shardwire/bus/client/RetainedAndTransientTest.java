package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.refusalOf;
import static dev.shardwire.bus.client.WithRouter.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetainedAndTransientTest extends WithScript implements BusListener {
    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private String sub;

    @Test
    void retainedValuesAreResumedOnlyFromTheirEnd() throws InterruptedException {
        Subscription subscription = client.subscribeRetained("/a", ">", this);
        accept();
        message("'id':'i','retained':true", 1);
        until(() -> heard.size() == 1);
        assertThat(subscription.cursor()).isEmpty();

        reconnect();
        assertThat(accept().has("after")).isFalse();
        message("'id':'i','retained':true", 1);
        send("retained-end", "c1");
        message("'id':'j','cursor':'c2','cleared':true", null);
        until(() -> heard.size() == 5);

        reconnect();
        assertThat(accept().toString()).contains("\"after\":\"c2\",\"retained\":true");
        send("gap", "c3");
        send("cursor", "c4");
        until(() -> heard.size() == 6);

        reconnect();
        assertThat(accept().has("after")).isFalse();
        assertThat(heard).startsWith("RETAINED 1", "gap", "RETAINED 1", "end", "CLEARED null", "gap");
    }

    @Test
    void retainedValuesPastThePauseStillReachASlowListenerOnce() throws InterruptedException {
        AtomicInteger values = new AtomicInteger();
        client.subscribeRetained("/a", ">", message -> {
            release.join();
            values.incrementAndGet();
        });
        accept();

        IntStream.range(0, 36).forEach(n -> message("'id':'i','retained':true", "'" + "x".repeat(1_000_000) + "'"));
        awaitRead();
        release.complete(null);

        until(() -> values.get() == 36);
    }

    @Test
    void aTransientMessageReplacesTheOneOfItsPublisherAndSlotThatWaits() throws InterruptedException {
        Subscription subscription = client.subscribe("/a", ">", this);
        accept();
        message("'transient':true", "'slow'");
        until(() -> heard.size() == 1);

        message("'transient':true,'publisher':'p','replaces':'x','skipped':3", 1);
        message("'transient':true,'publisher':'q','replaces':'x'", 2);
        message("'transient':true", 3);
        message("'transient':true,'publisher':'p','replaces':'x','skipped':1", 4);
        awaitRead();
        release.complete(null);

        until(() -> heard.size() == 4);
        assertThat(heard).endsWith("TRANSIENT 2", "TRANSIENT 3", "TRANSIENT 4 after 5");
        assertThat(subscription.cursor()).contains("c0");
    }

    @Test
    void aFloodOfTransientMessagesPausesNothing() throws InterruptedException {
        List<Message> messages = new CopyOnWriteArrayList<>();
        client.subscribe("/a", ">", message -> {
            release.join();
            messages.add(message);
        });
        accept();

        IntStream.range(0, 36).forEach(n -> message("'transient':true", "'" + "x".repeat(1_000_000) + "'"));
        message("'id':'i','cursor':'c1','subject':'ann','headers':{'k':'v'},'retain':5", 1);
        awaitRead();
        release.complete(null);

        until(() -> messages.stream().anyMatch(message -> message.id().equals("i")));
        assertThat(messages).hasSizeBetween(9, 10);
        assertThat(messages.get(0)).extracting(Message::id, Message::cursor).containsExactly("", "c0");
        assertThat(messages)
                .last()
                .extracting(Message::subject, Message::headers, Message::retain)
                .containsExactly("ann", Map.of("k", "v"), 5);
    }

    @Test
    void aTransientPublishIsNotNumberedOrRepeated() throws InterruptedException {
        awaitRead();
        Publication move = Publication.of("/a", "t", RawJson.of(1));
        CompletableFuture<String> lost = client.publish(move.replacing("x"));
        assertThat(socket.expect("publish").toString())
                .contains("\"transient\":true", "\"replaces\":\"x\"")
                .doesNotContain("seq");

        reconnect();

        assertThat(refusalOf(lost).isUnavailable()).isTrue();
        client.publish(move.retain(2).withHeaders(Map.of("k", "v")));
        socket.expect("producer");
        Frame kept = socket.expect("publish");
        assertThat(kept.toString())
                .contains("\"retain\":2", "\"headers\":{\"k\":\"v\"}")
                .doesNotContain("transient");
        socket.ok(kept, "'id':'i'");
    }

    @Test
    void theReleasedConstructorsMakeOrdinaryMessages() {
        assertThat(new Message("i", "c", "t", "/a", "/a", 0, RawJson.NULL).kind())
                .isEqualTo(Message.Kind.LOGGED);
        assertThat(new Publication("/a", "t", RawJson.NULL, 0, null, "k").isTransient())
                .isFalse();
    }

    @Override
    public void onMessage(Message message) {
        heard.add(message.kind() + " " + message.data() + (message.skipped() > 0 ? " after " + message.skipped() : ""));
        if (message.data().equals(RawJson.of("slow"))) {
            release.join();
        }
    }

    @Override
    public void onGap() {
        heard.add("gap");
    }

    @Override
    public void onRetainedEnd() {
        heard.add("end");
    }

    /** The client reads in order, and must have sent nothing else meanwhile. */
    private void awaitRead() throws InterruptedException {
        CompletableFuture<Reply> reply =
                client.request(Call.of("/a", "t", RawJson.NULL).withTimeout(Duration.ofSeconds(60)));
        socket.ok(socket.expect("request"));
        get(reply);
    }

    private Frame accept() throws InterruptedException {
        Frame request = socket.expect("subscribe");
        sub = request.text("sub");
        socket.ok(request, "'bus':'bus-7'", "'path':'/a'", "'cursor':'c0'");
        return request;
    }

    private void send(String type, String cursor) {
        socket.send("{'type':'%s','sub':'%s','cursor':'%s'}".formatted(type, sub, cursor));
    }

    private void message(String fields, Object data) {
        socket.send("{'type':'message','sub':'%s',%s,'topic':'t','sender':'/a','bus':'/a','data':%s}"
                .formatted(sub, fields, data));
    }
}
