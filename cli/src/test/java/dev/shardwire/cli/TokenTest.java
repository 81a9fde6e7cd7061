package dev.shardwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class TokenTest {
    private static final String SECRET = "s".repeat(32);

    @Test
    void aTokenCarriesItsOptionsAsClaims() {
        JsonNode claims = mint(
                Map.of(Environment.SECRET, SECRET),
                "token",
                "--subject",
                "@Éowyn \"the Brave\"",
                "--scopes=peer, metrics",
                "--bus",
                "/A",
                "--bus=/B,C",
                "--throttle=0",
                "--lifetime",
                "15m");

        assertThat(claims.get("sub").asString()).isEqualTo("@Éowyn \"the Brave\"");
        assertThat(claims.get("scope").asString()).isEqualTo("peer metrics");
        assertThat(claims.get("buses").toString()).isEqualTo("[\"/A\",\"/B,C\"]");
        assertThat(claims.get("throttle").toString()).isEqualTo("0");
        assertThat(claims.has("services")).isFalse();
        assertThat(claims.get("exp").longValue() - claims.get("iat").longValue())
                .isEqualTo(15 * 60);
    }

    @Test
    void aTokenNamesTheAudiencesThatTheServicesAskFor() {
        Map<String, String> variables = Map.of(Environment.SECRET, SECRET, Environment.AUDIENCES, "game, tools");

        assertThat(mint(variables, "token").get("aud").toString()).isEqualTo("[\"game\",\"tools\"]");
        assertThat(mint(variables, "token", "--audience", "other").get("aud").toString())
                .isEqualTo("[\"other\"]");
    }

    @Test
    void aShortSecretIsRefused() {
        assertThat(Outcome.of(Map.of(Environment.SECRET, "s".repeat(31) + "\n"), "token")
                        .err())
                .contains("at least 32 bytes");
    }

    @Test
    void aCommandsOwnTokenIsReplacedLongBeforeItExpires() {
        var now = new AtomicReference<>(Instant.EPOCH);
        Credentials minted = Credentials.minted(new Signer(SECRET, List.of(), now::get), "bus:subscribe");
        String first = minted.token().get();

        now.set(Instant.ofEpochSecond(60));
        assertThat(minted.token().get()).isEqualTo(first);
        now.set(Instant.ofEpochSecond(claimsOf(first).get("exp").longValue() - 600));
        assertThat(claimsOf(minted.token().get()).get("iat").longValue())
                .isEqualTo(now.get().getEpochSecond());
        assertThat(claimsOf(first).get("scope").asString()).isEqualTo("bus:subscribe");
    }

    private static JsonNode mint(Map<String, String> variables, String... arguments) {
        return claimsOf(Outcome.of(variables, arguments).out());
    }

    private static JsonNode claimsOf(String token) {
        return JsonMapper.shared().readTree(Base64.getUrlDecoder().decode(token.split("\\.", -1)[1]));
    }
}
