package dev.shardwire.cli;

/** Ends the command with an exit code, and a line for standard error unless that is empty. */
final class Failure extends RuntimeException {
    private final int exitCode;
    private final String line;

    private Failure(int exitCode, String line) {
        super(line, null, false, false);
        this.exitCode = exitCode;
        this.line = line;
    }

    static Failure of(String cause) {
        return new Failure(1, cause);
    }

    /** The arguments or the environment are wrong. */
    static Failure usage(String cause) {
        return new Failure(2, cause);
    }

    /** As a shell reports SIGINT. */
    static Failure interrupted() {
        return new Failure(130, "");
    }

    /** As a shell reports SIGPIPE. */
    static Failure closedPipe() {
        return new Failure(141, "");
    }

    Failure withPrefix(String prefix) {
        return line.isEmpty() ? this : new Failure(exitCode, prefix + line);
    }

    int exitCode() {
        return exitCode;
    }

    String line() {
        return line;
    }
}
