package dev.shardwire.cli;

import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "token",
        description = "Mint a token from SHARDWIRE_AUTH_SECRET.",
        footer = {
            "  export SHARDWIRE_TOKEN=$(shardwire token --lifetime 12h)",
            "  shardwire token --subject Ann --scopes peer --bus /realm/rohan --lifetime 15m"
        })
final class TokenCommand implements Action {
    private static final String USER_SCOPES =
            "naming:read naming:write bus:subscribe bus:publish bus:admin metrics peer peer:admin";
    private static final String ALL_SCOPES = USER_SCOPES + " service";
    private static final long MAX_THROTTLE = 999_999_999_999L;

    @Option(
            names = "--subject",
            paramLabel = "NAME",
            description = "The sub claim, which is a peer's id (default: developer).")
    String subject = "developer";

    @Option(
            names = {"--scopes", "--scope"},
            paramLabel = "LIST",
            description = {"Separated by commas or spaces (default: all but service):", ALL_SCOPES})
    String scopes = USER_SCOPES;

    @Option(names = "--service", paramLabel = "NAME", description = "Narrow it to this service. Repeat it for more.")
    List<String> services = new ArrayList<>();

    @Option(
            names = "--bus",
            paramLabel = "PATH",
            description = "Narrow it to this subtree, and let a peer use its groups. Repeat it for more.")
    List<String> buses = new ArrayList<>();

    @Option(
            names = "--throttle",
            paramLabel = "BYTES",
            description = "A peer's bytes a second, or 0 for no limit (default: the gateway's).")
    @Nullable
    Long throttle;

    @Option(
            names = "--audience",
            paramLabel = "NAME",
            description = "The aud claim (default: those in " + Environment.AUDIENCES + ").")
    @Nullable
    String audience;

    @Option(names = "--lifetime", paramLabel = "TIME", description = "Such as 90s, 15m, 12h or 30d (default: 1h).")
    Duration lifetime = Duration.ofHours(1);

    @Override
    public void run(Invocation invocation) {
        if (lifetime.toSeconds() < 1) {
            throw Failure.usage("--lifetime must be at least 1s.");
        }
        Map<String, Object> claims = claims();
        String token = invocation
                .environment
                .signer(audience == null ? null : given("--audience", audience))
                .sign(claims, lifetime);
        invocation.show(Map.of("token", token), token);
    }

    private Map<String, Object> claims() {
        Map<String, Object> claims = new LinkedHashMap<>();
        claims.put("sub", given("--subject", subject));
        claims.put("scope", scope());
        if (!services.isEmpty()) {
            services.forEach(service -> given("--service", service));
            claims.put("services", services);
        }
        if (!buses.isEmpty()) {
            buses.forEach(bus -> given("--bus", bus));
            claims.put("buses", buses);
        }
        if (throttle != null) {
            if (throttle < 0 || throttle > MAX_THROTTLE) {
                throw Failure.usage("--throttle must be from 0 to " + MAX_THROTTLE + " bytes a second.");
            }
            claims.put("throttle", throttle);
        }
        return claims;
    }

    private String scope() {
        List<String> named = Stream.of(scopes.split("[,\\s]", -1))
                .filter(scope -> !scope.isEmpty())
                .toList();
        for (String scope : named) {
            if (!List.of(ALL_SCOPES.split(" ", -1)).contains(scope)) {
                throw Failure.usage("There is no scope " + Refusal.quote(scope) + ". Choose from: " + ALL_SCOPES);
            }
        }
        return given("--scopes", String.join(" ", named));
    }

    /** An empty value comes from a script's unset variable. */
    private static String given(String option, String value) {
        if (value.isBlank()) {
            throw Failure.usage(option + " needs a value.");
        }
        return value;
    }
}
