package dev.shardwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ArgumentsTest {
    /** A command that got past its arguments stops at these, and so calls nobody. */
    private static final Map<String, String> NO_URLS =
            Map.of("SHARDWIRE_NAMING_URLS", "?", "SHARDWIRE_BUS_URLS", "?", "SHARDWIRE_GATEWAY_URLS", "?");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            servces                       | There is no command 'servces'. The nearest is services. See shardwire --help.
            world speed w 2x              | Invalid value for SPEED: '2x' is not a number.
            world seed w 0.5              | Invalid value for SEED: '0.5' is not a whole number.
            --json                        | Name a command
            tree --jsno                   | Unknown option: '--jsno'. Put -- before a name or data that starts with -. See shardwire tree --help.
            pub /a                        | Missing required parameter: 'TOPIC'
            pub /a t two words            | 'words' is one argument too many
            pub /a t {"a":}               | add --text
            pub /a t                      | Standard input is empty
            pub /a t 1 -H trace           | must be NAME=VALUE
            pub /a t 1 --lines            | leave DATA out
            pub /a t --lines --key k      | only the first
            pub /a t caf\uFFFD            | LC_ALL=C.UTF-8
            call /a t 1 --timeout 2m      | from 1ms to 60s
            `kick `                       | PEER is empty
            tree --create                 | --create needs a path
            world step w 1s --to 5        | not both
            world w pause v               | Put the arguments after shardwire world pause
            ban --for 1h                  | Name the peer
            ban Eve --for 7               | must be a time such as
            ban Eve --undo --for 1h       | takes neither
            ban                           | shardwire ban --list
            ban Eve --list                | --list takes no peer
            ban -Viper-                   | Put -- before
            kick -hacker                  | Put -- before
            pub /a t -hello               | Put -- before
            peers Ann --find a            | leave PEER out
            peers --url https://u:p,w@a   | --url has a user name or password before an @.
            token                         | set SHARDWIRE_AUTH_SECRET
            token --scopes bus:write      | no scope 'bus:write'
            token --subject               | '--subject'
            token --bus=                  | --bus needs a value
            token --throttle -1           | --throttle must be from 0
            token --lifetime 5ms          | at least 1s
            peers                         | SHARDWIRE_GATEWAY_URLS gives '?'
            --url ! world list            | --url gives '!'
            world --url ! list            | --url gives '!'
            """)
    void aMistakeIsNamedInOneLine(String line, String message) {
        Outcome outcome = Outcome.of(NO_URLS, line.split(" ", -1));

        assertThat(outcome.err().lines())
                .singleElement()
                .asString()
                .startsWith("shardwire: ")
                .contains(message);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.exitCode()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"list", "ls", "help", "ban", "@ann", "-- -Viper-", "-- -h", "-- --list", "-- --"})
    void noPeerIdIsReserved(String typed) {
        for (String command : List.of("ban --for 1h ", "ban --undo ", "kick ", "peers ")) {
            assertThat(Outcome.of(NO_URLS, (command + typed).split(" ", -1)).err())
                    .contains("SHARDWIRE_GATEWAY_URLS gives '?'");
        }
    }

    @Test
    void everyCommandHasExamplesOfItsOwn() {
        checkHelp(new CommandLine(new Shardwire(new Invocation(null, null))));
    }

    @ParameterizedTest
    @CsvSource({
        "250ms, PT0.25S",
        "0.5ms, PT0.0005S",
        "1.5s, PT1.5S",
        "1h30m, PT1H30M",
        "7D, PT168H",
        "1w, PT168H",
        "15 m, PT15M"
    })
    void aTimeIsRead(String typed, Duration time) {
        assertThat(Times.parse(typed)).isEqualTo(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "15", "soon", "-1s", "0s", "1y", "5min", "999999999999d"})
    void anythingElseIsNoTime(String typed) {
        assertThatThrownBy(() -> Times.parse(typed)).hasMessageContaining("must be");
    }

    private static void checkHelp(CommandLine command) {
        String name = command.getCommandSpec().qualifiedName();
        Outcome help = Outcome.of(
                NO_URLS, (name + " --help").substring("shardwire ".length()).split(" ", -1));

        assertThat(help.exitCode()).isZero();
        assertThat(help.out()).containsSubsequence("Usage: " + name, "Examples:", name);
        command.getSubcommands().values().stream()
                .filter(below -> below.getCommand() instanceof Action)
                .forEach(ArgumentsTest::checkHelp);
    }
}
