package dev.shardwire.naming.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.testkit.ScriptedService;
import dev.shardwire.testkit.ScriptedService.Socket;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test begins with a lookup that the replica has not answered. */
class LookupsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final String STALE = "{'type':'stale'}";
    private static final String SYNC =
            "{'type':'sync','mode':'snapshot','epoch':'e','revision':1,'entries':[],'tombstones':[]}";

    private final ScriptedService service = new ScriptedService();
    private final NamingClient client = NamingClient.to(service.url())
            .silence(Duration.ofSeconds(60))
            .waitOutRefusals()
            .start();
    private Socket replica;
    private CompletableFuture<Optional<Entry>> found;

    @BeforeEach
    void lookUp() throws InterruptedException {
        replica = greet();
        found = client.lookup("zone", "a");
        replica.expect("lookup");
    }

    @AfterEach
    void stop() {
        client.close();
        service.close();
    }

    @Test
    void aLookupOutlastsTheMoveFromAReplicaThatHasCaughtUpAgain() throws InterruptedException {
        replica.send("[" + STALE + "," + SYNC + "]");

        Socket next = greet();
        next.ok(next.expect("lookup"));

        assertThat(found).succeedsWithin(PATIENCE).isEqualTo(Optional.empty());
    }

    @Test
    void itFailsIfThatMoveFindsNoReplica() {
        replica.send("[" + STALE + "," + SYNC + "]");
        service.close();

        assertUnavailable();
    }

    @Test
    void itFailsWithoutWaitingForAnotherReplicaInAnOutage() {
        replica.send(STALE);

        assertUnavailable();
    }

    private Socket greet() throws InterruptedException {
        Socket socket = service.accept();
        socket.ok(socket.expect("hello"));
        socket.ok(socket.expect("listed"));
        return socket;
    }

    private void assertUnavailable() {
        assertThat(found)
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .havingCause()
                .isInstanceOfSatisfying(
                        Refusal.class, why -> assertThat(why.isUnavailable()).isTrue());
    }
}
