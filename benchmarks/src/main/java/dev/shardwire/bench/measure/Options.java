package dev.shardwire.bench.measure;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The command line. */
public final class Options {
    public static final String USAGE = """
            Usage: ./dev bench [options] [name...]

            A name is a benchmark, or the start of several, as in bus-pair or idle. Without one, all run.

              --quick            short windows, and without a name only what fits into 10 minutes
              --ours, --peer     run that side only
              --jfr              record our service into benchmarks/target/<name>.jfr, and print its hot methods
              --warmup SECONDS   before the first window, on both sides
              --window SECONDS   the length of a window; twice that for a latency
              --windows COUNT    how many windows the median is taken of
              --in-flight COUNT  how many messages each sender has under way
              --jvm FLAG         one more JVM flag for our services
              --set NAME=VALUE   one more setting for our services
              --help             this text, and the names
            """;

    private final List<String> names = new ArrayList<>();
    private final List<String> jvmFlags = new ArrayList<>();
    private final Map<String, String> settings = new LinkedHashMap<>();
    private boolean quick;
    private boolean help;
    private boolean jfr;
    private boolean ours = true;
    private boolean peer = true;
    private @Nullable Duration warmUp;
    private @Nullable Duration window;
    private @Nullable Integer windows;
    private @Nullable Integer inFlight;

    /** @throws IllegalArgumentException saying what is wrong with them */
    public Options(String... arguments) {
        Deque<String> rest = new ArrayDeque<>(List.of(arguments));
        while (!rest.isEmpty()) {
            String argument = rest.remove();
            switch (argument) {
                case "--quick" -> quick = true;
                case "--help", "-h" -> help = true;
                case "--jfr" -> jfr = true;
                case "--ours" -> peer = false;
                case "--peer" -> ours = false;
                case "--warmup" -> warmUp = seconds(argument, rest);
                case "--window" -> window = seconds(argument, rest);
                case "--windows" -> windows = count(argument, rest);
                case "--in-flight" -> inFlight = count(argument, rest);
                case "--jvm" -> jvmFlags.add(value(argument, rest, "-.+", "a JVM flag"));
                case "--set" -> {
                    String[] setting =
                            value(argument, rest, "[^=]+=.*", "NAME=VALUE").split("=", 2);
                    settings.put(setting[0], setting[1]);
                }
                default -> {
                    if (argument.startsWith("-")) {
                        throw new IllegalArgumentException("There is no option " + argument + ".");
                    }
                    names.add(argument);
                }
            }
        }
        if (!ours && !peer) {
            throw new IllegalArgumentException("Give --ours or --peer, or neither for both sides.");
        }
    }

    public List<String> names() {
        return names;
    }

    public List<String> jvmFlags() {
        return jvmFlags;
    }

    public Map<String, String> settings() {
        return settings;
    }

    public boolean quick() {
        return quick;
    }

    public boolean help() {
        return help;
    }

    public boolean jfr() {
        return jfr;
    }

    public boolean runsOurs() {
        return ours;
    }

    public boolean runsPeer() {
        return peer;
    }

    /** @param quickSeconds what a quick run allows; a full one takes three times as long */
    public Duration warmUp(int quickSeconds) {
        return warmUp != null ? warmUp : Duration.ofSeconds(quickSeconds).multipliedBy(quick ? 1 : 3);
    }

    public Duration window() {
        return window != null ? window : Duration.ofMillis(quick ? 750 : 3_000);
    }

    public int windows() {
        return windows != null ? windows : quick ? 5 : 7;
    }

    public int inFlight(int usual) {
        return inFlight != null ? inFlight : usual;
    }

    private static Duration seconds(String option, Deque<String> rest) {
        String seconds = value(option, rest, "(?=.*[1-9])\\d{1,4}(\\.\\d{1,3})?", "a number of seconds above 0");
        return Duration.parse("PT" + seconds + "S");
    }

    private static int count(String option, Deque<String> rest) {
        return Integer.parseInt(value(option, rest, "[1-9]\\d{0,6}", "a whole number above 0"));
    }

    private static String value(String option, Deque<String> rest, String pattern, String expected) {
        String value = rest.poll();
        if (value == null || !value.matches(pattern)) {
            throw new IllegalArgumentException(option + " needs " + expected + ".");
        }
        return value;
    }
}
