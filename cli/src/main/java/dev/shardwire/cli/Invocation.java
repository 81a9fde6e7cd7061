package dev.shardwire.cli;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What every subcommand works with: the common options, the environment and the terminal. */
final class Invocation {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

    final Environment environment;
    final Terminal terminal;

    @Option(names = "--json", scope = ScopeType.INHERIT, order = 100, description = "Print JSON.")
    boolean json;

    @Option(
            names = "--url",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            order = 101,
            description = "The service's URL, or several with commas, in place of the environment's.")
    @Nullable
    String urls;

    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            scope = ScopeType.INHERIT,
            order = 102,
            description = "The token to present, in place of SHARDWIRE_TOKEN.")
    @Nullable
    String token;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            order = 103,
            description = "How long to wait for an answer (default: 10s).")
    Duration timeout = DEFAULT_TIMEOUT;

    Invocation(Environment environment, Terminal terminal) {
        this.environment = environment;
        this.terminal = terminal;
    }

    /** @param scope what a token must have if it is minted for this command */
    Remote reach(Service service, String scope) {
        return reach(service, scope, timeout);
    }

    /** For a command whose {@code --timeout} may be too short to connect in. */
    Remote reachPatiently(Service service, String scope) {
        return reach(service, scope, timeout.compareTo(DEFAULT_TIMEOUT) > 0 ? timeout : DEFAULT_TIMEOUT);
    }

    /** Prints a value as JSON, or else as a table of one row. */
    <T> void show(T value, List<String> columns, Function<T, List<String>> row) {
        if (json) {
            terminal.print(Printable.json(value));
        } else {
            new Listing<>(this, columns, row).print(List.of(value), "");
        }
    }

    /** Prints a value as JSON, or else a line of text. */
    void show(Object value, String line) {
        terminal.print(json ? Printable.json(value) : line);
    }

    private Remote reach(Service service, String scope, Duration patience) {
        return new Remote(
                service, environment.urls(service, urls), environment.credentials(service, token, scope), patience);
    }
}
