package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;

/** The three standard streams. Every line leaves in UTF-8, with what a terminal would act on escaped. */
final class Terminal {
    final InputStream in;

    private final OutputStream out;
    private final PrintStream err;

    Terminal(InputStream in, OutputStream out, OutputStream err) {
        this.in = in;
        this.out = out;
        this.err = new PrintStream(err, /* autoFlush= */ true, UTF_8);
    }

    void print(String line) {
        print(List.of(line));
    }

    void print(List<String> lines) {
        StringBuilder text = new StringBuilder();
        lines.forEach(line -> text.append(Printable.text(line)).append('\n'));
        try {
            out.write(text.toString().getBytes(UTF_8));
        } catch (IOException e) {
            // Java gives no error number.
            throw "Broken pipe".equals(e.getMessage())
                    ? Failure.closedPipe()
                    : Failure.of("Cannot write the output: " + e.getMessage() + ".");
        }
    }

    /** For what is not the command's result, and so must stay out of a pipe. */
    void note(String line) {
        err.println("shardwire: " + Printable.text(line));
    }
}
