package dev.shardwire.cli;

import dev.shardwire.wire.Refusal;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.Slf4JLoggerFactory;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses a command line, runs it, and turns whatever stops it into one line and an exit code. */
@Command(
        name = "shardwire",
        description = "Shows and steers a running Shardwire.",
        subcommands = {
            TokenCommand.class,
            ServicesCommand.class,
            WatchCommand.class,
            DrainCommand.class,
            TreeCommand.class,
            PubCommand.class,
            SubCommand.class,
            CallCommand.class,
            WorldCommand.class,
            PeersCommand.class,
            KickCommand.class,
            BanCommand.class,
            HelpCommand.class
        },
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        abbreviateSynopsis = true,
        sortOptions = false,
        usageHelpWidth = 100,
        footerHeading = "%nExamples:%n",
        footer = {
            "  shardwire services",
            "  shardwire sub /ship/bridge 'hull.>'",
            "  shardwire pub /ship/engine hull.breach '{\"deck\": 3}'",
            "  shardwire ban --help",
            "",
            "Environment:",
            "  SHARDWIRE_NAMING_URLS    default: localhost, on NAMING_PORT or 8081",
            "  SHARDWIRE_BUS_URLS       default: localhost, on BUS_PORT or 8082",
            "  SHARDWIRE_GATEWAY_URLS   default: localhost, on GATEWAY_PORT or 8083",
            "  SHARDWIRE_TOKEN          the token to present",
            "  SHARDWIRE_AUTH_SECRET    without a token, each command mints what it needs from this"
        })
public final class Shardwire {
    private static final String DASH_ADVICE = "Put -- before a name or data that starts with -";

    @Mixin
    final Invocation invocation;

    Shardwire(Invocation invocation) {
        this.invocation = invocation;
    }

    public static void main(String[] arguments) {
        Locale.setDefault(Locale.ROOT);
        // Unpacking a native transport would take longer than most commands do.
        System.setProperty("reactor.netty.native", "false");
        // Netty would pass over the silent logger, and write to standard error.
        InternalLoggerFactory.setDefaultFactory(Slf4JLoggerFactory.INSTANCE);
        // System.out hides a closed pipe.
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        System.exit(run(List.of(arguments), System.getenv(), System.in, out, System.err));
    }

    /** Runs one command to its end, or until this thread is interrupted, and returns the exit code. */
    public static int run(
            List<String> arguments, Map<String, String> variables, InputStream in, OutputStream out, OutputStream err) {
        Terminal terminal = new Terminal(in, out, err);
        try {
            requireDecoded(arguments);
            execute(new Invocation(new Environment(variables), terminal), arguments);
            return 0;
        } catch (RuntimeException thrown) {
            Failure failure = failureOf(thrown);
            if (!failure.line().isEmpty()) {
                terminal.note(failure.line());
            }
            return failure.exitCode();
        }
    }

    private static void execute(Invocation invocation, List<String> arguments) {
        StringWriter help = new StringWriter();
        CommandLine parser = new CommandLine(new Shardwire(invocation))
                .registerConverter(Duration.class, Times::parse)
                // A peer may be called @ann.
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setColorScheme(Help.defaultColorScheme(Help.Ansi.OFF))
                .setOut(new PrintWriter(help));
        CommandLine.ParseResult parsed =
                parser.parseArgs(arguments.isEmpty() ? new String[] {"--help"} : arguments.toArray(String[]::new));
        List<CommandLine> path = parsed.asCommandLineList();
        path.forEach(Shardwire::requireKnownOptions);
        if (path.stream().anyMatch(CommandLine::isVersionHelpRequested)) {
            String version = Shardwire.class.getPackage().getImplementationVersion();
            invocation.terminal.print("shardwire " + Objects.requireNonNullElse(version, "(not packaged)"));
        } else if (CommandLine.printHelpIfRequested(parsed)) {
            invocation.terminal.print(help.toString().lines().toList());
        } else if (path.get(path.size() - 1).getCommand() instanceof Action action) {
            requireNoArgumentsBefore(parsed);
            requireNames(path.get(path.size() - 1).getParseResult());
            action.run(invocation);
        } else {
            throw Failure.usage("Name a command. See shardwire --help.");
        }
    }

    /** Picocli reads {@code -Viper-} as {@code -V} and more, and overlooks any mistake beside that or {@code -h}. */
    private static void requireKnownOptions(CommandLine command) {
        if (command.getUnmatchedArguments().stream().anyMatch(argument -> argument.startsWith("-"))) {
            throw new ParameterException(command, "Unknown option. " + DASH_ADVICE);
        }
    }

    /** In {@code world a pause b}, what precedes the last command would be ignored. */
    private static void requireNoArgumentsBefore(CommandLine.ParseResult parsed) {
        CommandLine.ParseResult group = parsed.subcommand();
        if (group.hasSubcommand() && group.matchedArgs().stream().anyMatch(argument -> !argument.inherited())) {
            String command = group.subcommand().commandSpec().qualifiedName();
            throw Failure.usage("Put the arguments after " + command + ". See " + command + " --help.");
        }
    }

    /** An empty name comes from a script's unset variable. Only data may be empty. */
    private static void requireNames(CommandLine.ParseResult parsed) {
        for (PositionalParamSpec argument : parsed.matchedPositionals()) {
            if (!argument.paramLabel().equals("DATA")
                    && argument.originalStringValues().contains("")) {
                throw Failure.usage(argument.paramLabel() + " is empty.");
            }
        }
    }

    /** Java puts U+FFFD for bytes that the locale's encoding lacks, and data must not be sent so. */
    private static void requireDecoded(List<String> arguments) {
        for (String argument : arguments) {
            if (argument.indexOf(0xFFFD) >= 0) {
                throw Failure.usage(Refusal.quote(argument)
                        + " is not in the locale's encoding. Type it as UTF-8, with LC_ALL=C.UTF-8.");
            }
        }
    }

    private static Failure failureOf(RuntimeException thrown) {
        if (thrown instanceof Failure failure) {
            return failure;
        }
        if (thrown instanceof ParameterException mistake) {
            String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
            return Failure.usage(describe(mistake).replaceFirst("\\.$", "") + ". See " + command + " --help.");
        }
        return Failure.of(thrown.toString());
    }

    private static String describe(ParameterException mistake) {
        if (mistake instanceof UnmatchedArgumentException unmatched) {
            if (unmatched.isUnknownOption()) {
                return mistake.getMessage() + ". " + DASH_ADVICE;
            }
            String word = Refusal.quote(unmatched.getUnmatched().get(0));
            return mistake.getCommandLine().getParent() == null
                    ? "There is no command " + word
                            + unmatched.getSuggestions().stream()
                                    .findFirst()
                                    .map(like -> ". The nearest is " + like)
                                    .orElse("")
                    : word + " is one argument too many. Put quotes around text with spaces, * or >";
        }
        // Picocli counts parameters, and names Java's types.
        return String.valueOf(mistake.getMessage())
                .replaceFirst("positional parameter at index \\S+ \\((\\w+)\\)", "$1")
                .replaceFirst("is not a double$", "is not a number")
                .replaceFirst("is not (an int|a long)$", "is not a whole number");
    }
}
