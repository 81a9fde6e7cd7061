package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class ServingTest extends WithScript {
    private final List<String> started = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private String sub;

    @Test
    void whatAHandlerReturnsOrThrowsIsTheReply() throws InterruptedException {
        serve(1, request -> switch (request.data().as(String.class)) {
            case "value" -> List.of(request.topic(), request.sender(), request.subject(), request.headers());
            case "nothing" -> null;
            case "bytes" -> new byte[] {1};
            case "future" -> CompletableFuture.supplyAsync(() -> new Reply(RawJson.of(1), Map.of("h", "v")));
            case "mono" -> Mono.just(2);
            case "own" -> throw new ResponderError("no-gold", "Poor.");
            case "refusal" ->
                CompletableFuture.failedFuture(Refusal.forbidden("No.")).thenApply(never -> 1);
            case "outage" -> throw Refusal.unavailable("A call of the handler's own failed.");
            case "busy" -> throw new ResponderError("queue-full", "The call did not run.");
            case "nan" -> Double.NaN;
            case "large" -> "x".repeat(1 << 20);
            default -> throw new AssertionError("secret");
        });

        assertThat(answerTo("value")).endsWith("'data':['t','/a','ann',{'k':'v'}]}");
        assertThat(answerTo("nothing")).endsWith("'data':null}");
        assertThat(answerTo("bytes")).endsWith("'data':{'$bytes':'AQ=='}}");
        assertThat(answerTo("future")).endsWith("'headers':{'h':'v'},'data':1}");
        assertThat(answerTo("mono")).endsWith("'data':2}");
        assertThat(answerTo("own")).endsWith("'error':{'code':'no-gold','detail':'Poor.'}}");
        assertThat(answerTo("refusal")).endsWith("'error':{'code':'forbidden','detail':'No.'}}");
        assertThat(answerTo("outage")).contains("'code':'internal'");
        assertThat(answerTo("busy")).contains("'code':'internal'");
        assertThat(answerTo("nan")).contains("'code':'bad-json'");
        assertThat(answerTo("large")).contains("'code':'too-large'");
        assertThat(answerTo("bug")).contains("'code':'internal'").doesNotContain("secret");
    }

    @Test
    void aCallThatExpiredInABufferOrBehindAnotherNeverStarts() throws InterruptedException {
        serve(1, this::waitOnSlow);
        ask("stale", -1);
        ask("slow", 60_000);
        long deadlineMs = ask("brief", 200);
        ask("last", 60_000);

        until(() -> socket.nowMs() > deadlineMs);
        release.complete(null);

        assertThat(List.of(reply(), reply())).map(reply -> reply.text("id")).containsExactly("slow", "last");
        assertThat(started).containsExactly("slow", "last");
    }

    @Test
    void aSlowHandlerHoldsUpNeitherOtherCallsNorListeners() throws InterruptedException {
        serve(2, this::waitOnSlow);
        CompletableFuture<Message> heard = new CompletableFuture<>();
        client.subscribe("/a", ">", heard::complete);
        String listening = socket.expect("subscribe").text("sub");

        ask("slow", 60_000);
        socket.send("{'type':'message','sub':'%s','id':'i','cursor':'c','topic':'t','sender':'/a','bus':'/a','data':1}"
                .formatted(listening));

        assertThat(answerTo("quick")).contains("'id':'quick'");
        assertThat(get(heard).id()).isEqualTo("i");
        release.complete(null);
        assertThat(reply().text("id")).isEqualTo("slow");
    }

    @Test
    void itServesAgainOnANewSocketAndLeavesTheOldOnesCallsAlone() throws InterruptedException {
        serve(1, this::waitOnSlow);
        ask("slow", 60_000);
        ask("behind", 60_000);
        until(() -> started.size() == 1);

        reconnect();
        assertThat(accept().text("bus")).isEqualTo("bus-7");
        release.complete(null);

        assertThat(answerTo("new")).contains("'id':'new'");
        assertThat(started).containsExactly("slow", "new");
    }

    @Test
    void itServesAgainWhenItsPartitionIsBack() throws InterruptedException {
        serve(1, this::waitOnSlow);

        socket.send("{'type':'stale','sub':'%s'}".formatted(sub));
        socket.expect("unsubscribe");
        socket.refuseIn(1, socket.expect("serve"));
        accept();

        assertThat(answerTo("back")).endsWith("'data':'back'}");
    }

    @Test
    void closingDeclinesWhatHasNotStartedAndWaitsForTheRest() throws InterruptedException {
        serve(1, this::waitOnSlow);
        ask("slow", 60_000);
        until(() -> started.size() == 1);
        ask("behind", 60_000);

        CompletableFuture<Void> gone = client.closeAsync();
        socket.expect("unsubscribe");

        assertThat(reply().toString()).contains("behind", "did not run");
        release.complete(null);
        assertThat(reply().text("data")).isEqualTo("slow");
        get(gone);
        assertThat(started).containsExactly("slow");
    }

    @Test
    void callsPastTheBoundAreTurnedAway() throws InterruptedException {
        serve(1, this::waitOnSlow);
        ask("slow", 60_000);

        for (int n = 1; n <= 18; n++) {
            ask("n" + n, "x".repeat(1_000_000), 60_000);
        }

        assertThat(reply().toString()).contains("n18", "queue-full");
        socket.drop();
        release.complete(null);
    }

    @Test
    void aReplyThatTheRouterRefusesIsFollowedByAnError() throws InterruptedException {
        serve(1, this::waitOnSlow);
        ask("one", 60_000);

        socket.refuse(socket.expect("reply"), 413, "too-large");

        assertThat(reply().toString()).contains("one", "too-large", "The call ran");
    }

    private Object waitOnSlow(Request request) {
        String name = request.data().as(String.class);
        started.add(name);
        if (name.equals("slow")) {
            release.join();
        }
        return name;
    }

    private void serve(int concurrency, RequestHandler handler) throws InterruptedException {
        Responder responder = client.serve("/a", "t", concurrency, handler);
        accept();
        get(responder.ready());
    }

    private Frame accept() throws InterruptedException {
        Frame request = socket.expect("serve");
        sub = request.text("sub");
        socket.ok(request, "'bus':'bus-7'", "'path':'/a'");
        return request;
    }

    private long ask(String name, long millis) {
        return ask(name, name, millis);
    }

    /** Each says that it has a minute, as one does that has lain in a buffer. */
    private long ask(String id, String data, long millis) {
        long deadlineMs = socket.nowMs() + millis;
        socket.send("""
                {'type':'request','sub':'%s','id':'%s','topic':'t','sender':'/a','subject':'ann','headers':{'k':'v'},\
                'data':'%s','expiresInMs':60000,'deadlineMs':%d}""".formatted(sub, id, data, deadlineMs));
        return deadlineMs;
    }

    private String answerTo(String name) throws InterruptedException {
        ask(name, 60_000);
        return reply().toString().replace('"', '\'');
    }

    private Frame reply() throws InterruptedException {
        Frame reply = socket.expect("reply");
        socket.ok(reply);
        return reply;
    }
}
