package arena.lobby;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.peer.client.Ban;
import dev.shardwire.peer.client.GatewayAdmin;
import java.security.MessageDigest;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The lobby's HTTP calls: one for players, and one for the operator. */
@RestController
record Accounts(
        Tokens tokens,
        GatewayAdmin gateway,
        @Value("${arena.gateway-url}") String gatewayUrl,
        @Value("${arena.operator-key}") String operatorKey) {
    record Login(String gateway, String token) {}

    /** A STAND-IN: it believes any name. A real game checks a password or a platform's ticket here. */
    @PostMapping("/login")
    Login login(@RequestParam String name) {
        if (!name.matches("[A-Za-z0-9]{1,16}")) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "A name is 1 to 16 of A-Z, a-z and 0-9.");
        }
        return new Login(gatewayUrl, tokens.forPlayer(name));
    }

    /** It takes a key that no page ever gets. The gateways then keep the player out, whatever token it holds. */
    @PostMapping("/bans")
    Ban ban(
            @RequestHeader(name = "Operator-Key", defaultValue = "") String key,
            @RequestParam String name,
            @RequestParam String reason) {
        if (key.isEmpty() || !MessageDigest.isEqual(key.getBytes(UTF_8), operatorKey.getBytes(UTF_8))) {
            throw new ResponseStatusException(HttpStatus.FORBIDDEN, "Only the operator may ban.");
        }
        return gateway.ban(name, reason, Duration.ofMinutes(5)).join();
    }
}
