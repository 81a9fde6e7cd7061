package dev.shardwire.system.gateway;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.peer.client.Ban;
import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.peer.client.Join;
import dev.shardwire.peer.client.Member;
import dev.shardwire.peer.client.PeerClient;
import dev.shardwire.peer.client.PeerListener;
import dev.shardwire.peer.client.Presence;
import dev.shardwire.peer.client.Removal;
import dev.shardwire.peer.client.Role;
import dev.shardwire.peer.client.Send;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Suite;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The Java clients of the gateway. Ben reaches his through a link that can be cut, and Ann is on the other. */
@SharedSuite(Setup.LOCAL_MODE)
class JavaPeersIT {
    private static final RawJson ONE = RawJson.of(1);

    private final String suffix = "-" + UUID.randomUUID();
    private final String annId = "Ann" + suffix;
    private final String benId = "Ben" + suffix;
    private final String party = "/party" + suffix;
    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private final IntSupplier inboxSize;
    private final FaultyProxy link;
    private final GatewayAdmin admin;
    private final PeerClient ann;
    private final PeerClient ben;

    JavaPeersIT(Suite suite) {
        URI first = URI.create(suite.gateway(0).url());
        suite.bus(0).http().post("/v1/buses", Map.of("path", party)).expect(201);
        inboxSize = () -> suite.gateway(0)
                .http()
                .get("/v1/peers/" + benId)
                .json()
                .at("/inbox/messages")
                .asInt();
        link = FaultyProxy.to(suite.gateway(1).port());
        admin = GatewayAdmin.to(first).start();
        ann = PeerClient.to(first).id(annId).start();
        ben = PeerClient.to(URI.create(link.url()))
                .id(benId)
                .hosted()
                .listener(new Recorder())
                .build();
        ben.handle("*", message -> heard.add(message.kind() + " " + message.data()));
        ben.serve("TRADE", request -> request.sender());
        get(ben.start().ready());
        get(ann.ready());
    }

    @AfterEach
    void stop() {
        ann.close();
        ben.close();
        admin.close();
        link.close();
    }

    @Test
    void messagesAndCallsFindTheirOwnKindOfHandler() throws InterruptedException {
        get(ann.handle("NOTE", message -> {}).ready());
        get(ann.serve("BUY", request -> 1).ready());

        assertThat(get(ann.request(benId, "TRADE", ONE)).data().as(String.class))
                .isEqualTo(annId);
        assertThatThrownBy(() -> get(ben.request(annId, "NOTE", ONE))).hasMessageContaining("no-responder");
        assertThatThrownBy(() -> get(ben.send(annId, "BUY", ONE))).hasMessageContaining("no-handler");
        get(ann.send(Send.of(benId, "POS", ONE).replacing("ann")));
        hears("TRANSIENT 1");
        assertThat(get(ann.send(Send.of("", "NOTE", ONE).via(Send.Interface.PRINT)))
                        .printed())
                .hasSize(1);
    }

    @Test
    void mailKeepsItsOrderAndComesOnceThroughACut() throws InterruptedException {
        link.dropReplies();
        var sent = IntStream.range(0, 20)
                .mapToObj(n -> ben.send(benId, "MAIL", RawJson.of(n)))
                .toList();
        await().until(() -> inboxSize.getAsInt() == sent.size());
        link.cut();
        link.heal();
        sent.forEach(JavaPeersIT::get);
        get(admin.host(annId));
        get(admin.send(annId, benId, "MAIL", RawJson.of(20)));

        hears(IntStream.rangeClosed(0, 20).mapToObj(n -> "INBOX " + n).toArray(String[]::new));
        await().until(() -> inboxSize.getAsInt() == 0);
    }

    @Test
    void aGroupCatchesUpAfterACutUntilAServerTakesThePeerOut() throws InterruptedException {
        get(admin.setHistory(party, 10));
        get(ann.send(party, "CHAT", ONE));
        get(admin.addMember(party, benId, Role.LISTENER));
        get(ben.join(Join.of(party).withLast(10).withPresence()));
        hears("joined LISTENER", "HISTORY 1");
        assertThat(ben.members(party)).containsExactly(new Member(benId, Role.LISTENER, true));
        assertThat(get(admin.members(party))).extracting(Member::id).containsExactly(benId);

        whileBenIsAway(() -> get(ann.send(party, "CHAT", RawJson.of(2))));
        hears("gap", "HISTORY 2");

        whileBenIsAway(() -> get(admin.removeMember(party, benId)));
        hears("left");
        assertThat(ben.members(party)).isEmpty();
    }

    @Test
    void aRemovedPeerLearnsWhy() throws InterruptedException {
        get(ben.watch(List.of(annId)));
        hears("online true");
        assertThat(get(admin.kick(annId, "Idle"))).isTrue();
        hears("online false");
        assertThat(get(admin.kick(annId, "Idle"))).isFalse();

        Ban ban = get(admin.ban(benId, "Bot", Duration.ofHours(1)));

        hears("banned Bot " + ban.until());
        assertThatThrownBy(() -> get(ben.send(annId, "NOTE", ONE))).hasMessageContaining("banned");
        assertThat(get(admin.bans())).contains(ban);
        assertThat(get(admin.getBan(benId))).contains(ban);
        assertThat(get(admin.unban(benId))).isTrue();
        assertThat(get(admin.getBan(benId))).isEmpty();
    }

    private static <T> T get(CompletableFuture<T> future) {
        return future.orTimeout(20, SECONDS).join();
    }

    private void whileBenIsAway(Runnable action) {
        link.refuse();
        link.cut();
        await().until(() -> !ben.isConnected());
        action.run();
        link.heal();
    }

    private void hears(String... expected) throws InterruptedException {
        for (String line : expected) {
            assertThat(heard.poll(20, SECONDS)).isEqualTo(line);
        }
    }

    private final class Recorder implements PeerListener {
        @Override
        public void onJoined(String group, Role role) {
            heard.add("joined " + role);
        }

        @Override
        public void onLeft(String group) {
            heard.add("left");
        }

        @Override
        public void onGroupGap(String group) {
            heard.add("gap");
        }

        @Override
        public void onPresence(Presence presence) {
            if (presence.group() == null) {
                heard.add("online " + presence.online());
            }
        }

        @Override
        public void onRemoved(Removal removal) {
            heard.add(removal.code() + " " + removal.reason() + " " + removal.until());
        }
    }
}
