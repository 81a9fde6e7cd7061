package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process with its output in {@code target/logs}. It dies with the test JVM, even one that is killed. */
public final class Child implements AutoCloseable {
    /** Reading fails only when this JVM has gone without saying that the child ended. */
    private static final String GUARD = "trap '' HUP INT TERM; read -r ended || { kill -%s $0; kill -CONT $0; }";

    private final String name;
    private final Process process;
    private final Path log;

    private Child(String name, ProcessBuilder command, String lastSignal) {
        this.name = name;
        log = Project.newLog(name);
        process = Unchecked.get(command.redirectErrorStream(true).redirectOutput(log.toFile())::start);
        Process guard = Unchecked.get(new ProcessBuilder("sh", "-c", GUARD.formatted(lastSignal), "" + process.pid())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)::start);
        process.onExit()
                .thenRun(() -> Unchecked.run(() -> {
                    try (OutputStream toGuard = guard.getOutputStream()) {
                        toGuard.write('\n');
                    }
                }));
    }

    public static Child start(String name, ProcessBuilder command) {
        return new Child(name, command, "KILL");
    }

    /** For a script with children of its own: it gets SIGTERM when this JVM dies, so that it can stop them. */
    public static Child startScript(String name, ProcessBuilder command) {
        return new Child(name, command, "TERM");
    }

    /** Runs a command to its end and returns its output; any exit code but 0 fails the test. */
    public static String run(String name, ProcessBuilder command) {
        try (Child child = start(name, command)) {
            int code = child.awaitExit(Duration.ofMinutes(3));
            if (code != 0) {
                throw new AssertionError(command.command() + " exited with " + code + ":\n" + child.log());
            }
            return child.log();
        }
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Sends a signal by name, such as {@code TERM} or {@code STOP}. */
    public void signal(String signal) {
        if (!process.isAlive()) {
            throw new AssertionError(name + " has already ended:\n" + log());
        }
        Unchecked.run(() -> new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid())
                .start()
                .waitFor());
        if (signal.equals("STOP")) {
            awaitFrozen();
        }
    }

    /** On Linux all threads run on until one of them has had a core to take the signal. */
    private void awaitFrozen() {
        Path status = Path.of("/proc", "" + pid(), "status");
        Wait.until(
                name + " to freeze",
                () -> !Files.exists(status)
                        || Unchecked.get(() -> Files.readString(status)).contains("State:\tT"));
    }

    public int awaitExit(Duration patience) {
        if (!Unchecked.get(() -> process.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS))) {
            throw new AssertionError(name + " still runs after " + patience.toMillis() + " ms:\n" + log());
        }
        return process.exitValue();
    }

    /** Everything it has written to standard output and standard error. */
    public String log() {
        return new String(Unchecked.get(() -> Files.readAllBytes(log)), UTF_8);
    }

    /** Kills it and whatever it started, and waits until it is gone. */
    @Override
    public void close() {
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        awaitExit(Wait.PATIENCE);
    }
}
