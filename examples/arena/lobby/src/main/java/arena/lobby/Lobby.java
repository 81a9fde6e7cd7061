package arena.lobby;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.peer.client.GatewayAdmin;
import java.net.URI;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Serves the page, logs players in and puts them in zones. The starter registers it, and brings the naming client. */
@SpringBootApplication
@EnableScheduling
public class Lobby {
    public static void main(String[] arguments) {
        SpringApplication.run(Lobby.class, arguments);
    }

    @Bean
    BusClient bus(NamingClient naming, Tokens tokens) {
        return BusClient.discover(naming).token(tokens::current).start();
    }

    @Bean
    GatewayAdmin gateway(@Value("${arena.gateway-url}") URI url, Tokens tokens) {
        return GatewayAdmin.to(url).token(tokens::current).start();
    }
}
