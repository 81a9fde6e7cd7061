package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/** Of a command that gets no further than its arguments, or needs no service. */
record Outcome(int exitCode, String out, String err) {
    static Outcome of(Map<String, String> variables, String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int exitCode = Shardwire.run(List.of(arguments), variables, InputStream.nullInputStream(), out, err);
        return new Outcome(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }
}
