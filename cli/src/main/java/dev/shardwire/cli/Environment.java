package dev.shardwire.cli;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.Refusal;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads URLs, tokens and the secret from the variables, as people type them. A blank variable counts as unset. */
record Environment(Map<String, String> variables) {
    static final String SECRET = "SHARDWIRE_AUTH_SECRET";
    static final String TOKEN = "SHARDWIRE_TOKEN";
    static final String AUDIENCES = "SPRING_SECURITY_OAUTH2_RESOURCESERVER_JWT_AUDIENCES";

    /** The starter's. */
    private static final String NAMING_TOKEN = "SHARDWIRE_NAMING_TOKEN";

    private static final Pattern URL =
            Pattern.compile("(?i)(?:(?:http|ws)(s?)://)?([\\w.-]+|\\[[\\da-f:.]+])(?::(\\d{1,5}))?((?:/[\\w.~-]+)*)/*");

    /** @param option replaces the variables */
    List<URI> urls(Service service, @Nullable String option) {
        if (option != null) {
            return urls(service, "--url", option);
        }
        String urls = get(service.urlsVariable());
        if (urls != null) {
            return urls(service, service.urlsVariable(), urls);
        }
        String port = requireNonNullElse(get(service.portVariable()), "" + service.defaultPort);
        return urls(service, service.portVariable(), "localhost:" + port);
    }

    /** @param option replaces the variables */
    Credentials credentials(Service service, @Nullable String option, String scope) {
        if (option != null) {
            return Credentials.given("--token", option);
        }
        for (String variable : service == Service.NAMING ? List.of(TOKEN, NAMING_TOKEN) : List.of(TOKEN)) {
            String token = get(variable);
            if (token != null) {
                return Credentials.given(variable, token);
            }
        }
        return get(SECRET) == null ? Credentials.NONE : Credentials.minted(signer(null), scope);
    }

    /** @param audiences replaces the variable */
    Signer signer(@Nullable String audiences) {
        String secret = get(SECRET);
        if (secret == null) {
            throw Failure.usage("To mint a token, set " + SECRET + " to the secret that the services run with.");
        }
        String list = audiences != null ? audiences : variables.getOrDefault(AUDIENCES, "");
        return new Signer(secret, itemsOf(list), InstantSource.system());
    }

    private @Nullable String get(String variable) {
        String value = variables.getOrDefault(variable, "").strip();
        return value.isEmpty() ? null : value;
    }

    private static List<URI> urls(Service service, String source, String list) {
        // Before anything is quoted, since a password may hold a comma.
        if (list.contains("@")) {
            throw Failure.usage(source + " has a user name or password before an @. Leave it out, and use a token.");
        }
        List<String> typed = itemsOf(list);
        if (typed.isEmpty()) {
            throw notAUrl(service, source, list);
        }
        return typed.stream().map(one -> url(service, source, one)).toList();
    }

    /** A bare host means the service's own port, whereas a whole URL means what it does in a browser. */
    private static URI url(Service service, String source, String typed) {
        Matcher parts = URL.matcher(typed);
        if (!parts.matches() || (parts.group(3) != null && Integer.parseInt(parts.group(3)) > 65_535)) {
            throw notAUrl(service, source, typed);
        }
        String secure = parts.group(1);
        String scheme = secure == null || secure.isEmpty() ? "http://" : "https://";
        String usualPort = secure == null && parts.group(4).isEmpty() ? ":" + service.defaultPort : "";
        String port = parts.group(3) == null ? usualPort : ":" + parts.group(3);
        try {
            return URI.create(scheme + parts.group(2) + port + parts.group(4));
        } catch (IllegalArgumentException notAnAddress) {
            throw notAUrl(service, source, typed);
        }
    }

    private static Failure notAUrl(Service service, String source, String typed) {
        return Failure.usage("%s gives %s, which is not a URL such as http://localhost:%s."
                .formatted(source, Refusal.quote(typed), service.defaultPort));
    }

    private static List<String> itemsOf(String list) {
        return Stream.of(list.split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }
}
