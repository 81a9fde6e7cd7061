package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that {@code pub} and {@code call} share, and the rules by which text becomes data. */
final class Payload {
    /** Far over a router's default limit. */
    static final int MAX_BYTES = 12 << 20;

    @Parameters(index = "0", paramLabel = "BUS", description = "The path or id of the bus to send from.")
    String bus = "";

    @Parameters(index = "1", paramLabel = "TOPIC", description = "Words separated by dots.")
    String topic = "";

    @Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "DATA",
            description = "JSON, or text to send as a string. Without it, or as -, standard input is read.")
    String argument = "-";

    @Option(names = "--text", description = "Send the data as a string, even if it looks like JSON.")
    boolean asText;

    @Option(names = "--bytes", description = "Send the data as bytes.")
    boolean asBytes;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "NAME=VALUE",
            description = "Add a header. Repeat it for more.")
    List<String> typedHeaders = new ArrayList<>();

    @Option(names = "--within", paramLabel = "BUS", description = "The highest bus to climb to.")
    @Nullable
    String within;

    boolean isFromInput() {
        return argument.equals("-");
    }

    /** Also takes {@code Name: value}, as curl does. */
    Map<String, String> headers() {
        Map<String, String> headers = new LinkedHashMap<>();
        for (String typed : typedHeaders) {
            String[] parts = typed.split("=|: *", 2);
            if (parts.length < 2 || headers.put(parts[0].strip(), parts[1]) != null) {
                throw Failure.usage("--header " + Refusal.quote(typed) + " must be NAME=VALUE, with a new name.");
            }
        }
        return headers;
    }

    RawJson data(Terminal terminal) {
        if (!isFromInput()) {
            return asBytes ? dataOf(argument.getBytes(UTF_8)) : dataOf(argument);
        }
        // shardwire.sh sets it, as Java cannot tell whether standard input is a terminal.
        if (Boolean.getBoolean("shardwire.cli.typed")) {
            terminal.note("Type the data, and end it with Ctrl-D.");
        }
        try {
            byte[] input = terminal.in.readNBytes(MAX_BYTES + 1);
            // More likely a failed command before the pipe than a wish to send nothing.
            if (input.length == 0) {
                throw Failure.usage("Standard input is empty. Give DATA, or null for none.");
            }
            return dataOf(input);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Hands on each line of standard input that is not empty, as soon as it has come. */
    void forEachLine(Terminal terminal, Consumer<RawJson> send) {
        InputStream in = new BufferedInputStream(terminal.in);
        long number = 1;
        try {
            for (byte[] line = readLine(in); line != null; line = readLine(in), number++) {
                if (line.length > 1 || (line.length == 1 && line[0] != '\r')) {
                    send.accept(dataOf(line));
                }
            }
        } catch (Failure failure) {
            throw failure.withPrefix("Stopped at line " + number + ". ");
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static byte @Nullable [] readLine(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        int next = in.read();
        for (; next >= 0 && next != '\n' && line.size() <= MAX_BYTES; next = in.read()) {
            line.write(next);
        }
        return next < 0 && line.size() == 0 ? null : line.toByteArray();
    }

    private RawJson dataOf(byte[] input) {
        if (asText && asBytes) {
            throw Failure.usage("Give --text or --bytes, not both.");
        }
        if (input.length > MAX_BYTES) {
            throw Failure.usage("The data is over " + MAX_BYTES + " bytes. Send less at a time.");
        }
        if (asBytes) {
            return RawJson.of(input);
        }
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(input)).toString();
            // An editor's byte order mark and last line break are not data.
            return dataOf(text.replaceFirst("^\\x{FEFF}", "").replaceFirst("(\\r\\n|[\\r\\n])\\z", ""));
        } catch (CharacterCodingException e) {
            throw Failure.usage("The data is not UTF-8. Add --bytes to send it as it is.");
        }
    }

    private RawJson dataOf(String text) {
        if (asText) {
            return RawJson.of(text);
        }
        try {
            return RawJson.parse(text);
        } catch (Refusal notJson) {
            // Sent as a string, JSON with a slip in it would only fail at the reader.
            if (text.matches("(?s)\\s*[{\\[\"].*")) {
                throw Failure.usage(notJson.detail().replaceFirst("\\.$", "") + ". To send it as text, add --text.");
            }
            return RawJson.of(text);
        }
    }

    private static Failure unreadable(IOException cause) {
        return Failure.of("Cannot read standard input: " + cause.getMessage() + ".");
    }
}
