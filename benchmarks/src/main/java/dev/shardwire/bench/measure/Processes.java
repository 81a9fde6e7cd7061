package dev.shardwire.bench.measure;

import dev.shardwire.testkit.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Looks at running processes, through Linux's {@code /proc} and the JDK's tools. */
public final class Processes {
    private static final Duration START_PATIENCE = Duration.ofSeconds(90);
    private static final long MICROS_PER_TICK = 10_000;

    private Processes() {}

    /** A program of the JDK that runs the benchmarks. */
    public static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public static String jcmd(long pid, String command) {
        return Child.run(
                "jcmd", new ProcessBuilder(jdkTool("jcmd"), "-J-XX:TieredStopAtLevel=1", Long.toString(pid), command));
    }

    /** Starts a server and waits until it is ready. A connection that fails meanwhile counts as "not yet". */
    public static Child start(String name, ProcessBuilder command, Predicate<Child> isReady) {
        Child child = Child.start(name, command);
        long deadline = System.nanoTime() + START_PATIENCE.toNanos();
        while (!holds(() -> isReady.test(child))) {
            if (!child.isAlive() || System.nanoTime() - deadline > 0) {
                child.close();
                throw new IllegalStateException(name + " did not start:\n" + child.log());
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        return child;
    }

    /** The first group of the first match, which there must be. */
    public static String find(String regex, String text) {
        Matcher matcher = Pattern.compile(regex, Pattern.MULTILINE).matcher(text);
        if (!matcher.find()) {
            throw new IllegalStateException("Nothing matches " + regex + " in:\n" + text);
        }
        return matcher.group(1);
    }

    public static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** User and system time, with that of ended children: Redis rewrites its append-only file in one. */
    static long cpuMicros(long pid) {
        return micros(read(Path.of("/proc/" + pid + "/stat")), 4);
    }

    /** The part of that which a JVM's compiler threads took. */
    static long compilerMicros(long pid) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
            return threads.mapToLong(Processes::compilerMicros).sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How long this virtual machine's cores have waited for its host. */
    static long stolenMicros() {
        return MICROS_PER_TICK * Long.parseLong(find("^cpu(?: +\\d+){7} (\\d+)", read(Path.of("/proc/stat"))));
    }

    static long residentMib(long pid) {
        return Long.parseLong(find("^VmRSS:\\s+(\\d+) kB", read(Path.of("/proc/" + pid + "/status")))) / 1024;
    }

    private static long compilerMicros(Path thread) {
        try {
            String stat = Files.readString(thread.resolve("stat"));
            return stat.contains("CompilerThre") ? micros(stat, 2) : 0;
        } catch (IOException threadEnded) {
            return 0;
        }
    }

    /** Sums the first of a stat line's times: user, system, the children's user and the children's system. */
    private static long micros(String stat, int times) {
        String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return MICROS_PER_TICK
                * Arrays.stream(afterName, 11, 11 + times)
                        .mapToLong(Long::parseLong)
                        .sum();
    }

    private static boolean holds(BooleanSupplier condition) {
        try {
            return condition.getAsBoolean();
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }
}
