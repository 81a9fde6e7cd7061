package dev.shardwire.bus.client;

import dev.shardwire.testkit.ScriptedService;
import dev.shardwire.testkit.ScriptedService.Socket;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a client that is connected to a scripted router. */
abstract class WithScript {
    final ScriptedService router = new ScriptedService();
    final BusClient client =
            BusClient.to(router.url()).silence(Duration.ofSeconds(30)).start();
    Socket socket;

    @BeforeEach
    void connect() throws InterruptedException {
        socket = router.accept();
    }

    @AfterEach
    void stop() {
        client.close();
        router.close();
    }

    void reconnect() throws InterruptedException {
        socket.drop();
        connect();
    }
}
