package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The gateway here opens no socket. */
class RestTest {
    private final Queue<String> answers = new LinkedBlockingQueue<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final DisposableServer gateway = HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) -> request.receive()
                    .aggregate()
                    .asString()
                    .defaultIfEmpty("")
                    .flatMap(body -> {
                        requests.add(request.method() + " " + request.uri() + " " + body);
                        String[] answer = requireNonNullElse(answers.poll(), "401 {'status':401,'code':'unauthorized'}")
                                .split(" ", 2);
                        return response.status(Integer.parseInt(answer[0]))
                                .sendString(Mono.just(answer[1].replace('\'', '"')))
                                .then();
                    }))
            .bindNow();
    private final URI url = URI.create("http://127.0.0.1:" + gateway.port());
    private final GatewayAdmin admin = GatewayAdmin.to(url).start();

    @AfterEach
    void stop() {
        admin.close();
        gateway.disposeNow();
    }

    @Test
    void aPostIsRepeatedUnderOneKeyAndFollowedToItsOutcome() {
        answers.add("503 {'status':503,'code':'link-lost'}");
        answers.add("202 {'id':'m','state':'sending'}");
        answers.add("200 {'id':'m','state':'failed','code':'inbox-full','detail':'Full.'}");

        Refusal why = WithGateway.refusalOf(admin.send("Post", "Ben", "MAIL", RawJson.of(1)));

        assertThat(why.status() + " " + why.code()).isEqualTo("429 inbox-full");
        assertThat(requests.get(0)).contains("?wait=5.0 ", "\"key\"").isEqualTo(requests.get(1));
        assertThat(requests.get(2)).startsWith("GET /v1/peers/Post/messages/m");
    }

    @Test
    void laterCallsStayWithTheGatewayThatTookOver() {
        answers.addAll(List.of("503 {'status':503,'code':'unavailable'}", "200 {}", "200 {}"));

        try (GatewayAdmin ofTwo =
                GatewayAdmin.to(url.resolve("/a"), url.resolve("/b")).start()) {
            assertThat(WithGateway.refusalOf(ofTwo.kick("Eve", "")).code()).isEqualTo("unavailable");
            WithGateway.get(ofTwo.kick("Eve", ""));
            WithGateway.get(ofTwo.kick("Eve", ""));
        }

        assertThat(requests).extracting(line -> line.split("/", -1)[1]).containsExactly("a", "b", "b");
    }

    @Test
    void onlyNotBannedMeansThatThereIsNoBan() {
        answers.addAll(List.of("404 {'status':404,'code':'not-banned'}", "404 {'status':404,'code':'not-found'}"));

        assertThat(WithGateway.get(admin.getBan("Ann"))).isEmpty();
        assertThat(WithGateway.refusalOf(admin.unban("Ann")).code()).isEqualTo("not-found");
    }

    @Test
    void theBansOfAllPagesAreRead() {
        answers.add("200 {'bans':[{'id':'a b','reason':''}],'next':'a b'}");
        answers.add("200 {'bans':[{'id':'c','reason':''}]}");

        assertThat(WithGateway.get(admin.bans())).extracting(Ban::id).containsExactly("a b", "c");
        assertThat(requests.get(1)).contains("after=a%20b");
    }

    @Test
    void aPageOfPeersFollowsTheGivenId() {
        answers.add("200 {'peers':[{'id':'c','hosted':true,'connected':false,'throttle':'wow'}],'next':'c'}");

        GatewayAdmin.PeerPage page = WithGateway.get(admin.peers("a b", "C&", 1));

        assertThat(page.peers()).containsExactly(new PeerInfo("c", true, false, null, null, "wow", null, null));
        assertThat(page.next()).isEqualTo("c");
        assertThat(requests.get(0)).startsWith("GET /v1/peers?after=a%20b&find=C%26&limit=1");
    }

    @Test
    void aGatewayThatNeverAnswersLeavesTimeForTheNext() throws IOException {
        answers.addAll(List.of("200 {'bans':[]}", "200 {'bans':[]}"));

        try (var frozen = new ServerSocket(0, 1, InetAddress.getAllByName("127.0.0.1")[0]);
                GatewayAdmin ofThree = GatewayAdmin.to(
                                URI.create("http://127.0.0.1:" + frozen.getLocalPort()), url, url)
                        .restTimeout(Duration.ofSeconds(3))
                        .start()) {
            assertThat(WithGateway.get(ofThree.bans())).isEmpty();
        }
    }

    @Test
    void aTimeoutMustBeAboveZero() {
        assertThatThrownBy(() -> GatewayAdmin.to(url).restTimeout(Duration.ZERO))
                .hasMessageContaining("above 0");
    }

    @Test
    void aCallIsGivenUpAtItsTimeout() {
        // The first repeat would come after 200 ms, and get a 401.
        answers.add("503 {'status':503,'code':'unavailable'}");

        try (GatewayAdmin hasty =
                GatewayAdmin.to(url).restTimeout(Duration.ofMillis(50)).start()) {
            assertThat(WithGateway.refusalOf(hasty.peer("Ann")).detail()).startsWith("No answer came in time.");
        }
    }

    @Test
    void hostingKeepsTheSettingsOfAHostedPeer() {
        answers.add("200 {'id':'Ann','hosted':true}");

        WithGateway.get(admin.host("Ann"));

        assertThat(requests).singleElement().asString().startsWith("GET");
    }

    @Test
    void aPeerTriesWithoutItsPrefixesBeforeItReportsARefusal() {
        answers.add("400 {'status':400,'code':'bad-request'}");
        try (PeerClient peer = PeerClient.to(url).id("Ann").build()) {
            peer.handle("NOTE", message -> {});
            CompletableFuture<Delivery> sent = peer.send("Ben", "NOTE", RawJson.of(1));

            assertThat(WithGateway.refusalOf(peer.start().ready()).code()).isEqualTo("unauthorized");
            assertThat(WithGateway.refusalOf(sent).code()).isEqualTo("unauthorized");
            assertThat(requests.get(0)).contains("objects=NOTE");
            assertThat(requests.get(1)).doesNotContain("objects");
        }
    }
}
