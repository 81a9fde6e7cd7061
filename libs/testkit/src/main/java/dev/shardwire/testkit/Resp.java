package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Just enough of Redis's protocol to look at a server without the client library that is under test. */
final class Resp {
    private Resp() {}

    /** Each call has a connection of its own, so no restart or pause leaves a stale one behind. */
    static @Nullable Object call(int port, @Nullable String password, Object... command) {
        return Unchecked.<@Nullable Object>get(() -> {
            try (var socket = Ports.connect(port)) {
                socket.setSoTimeout((int) Wait.PATIENCE.toMillis());
                var in = new BufferedInputStream(socket.getInputStream());
                if (password != null) {
                    socket.getOutputStream().write(encode("AUTH", password));
                    read(in);
                }
                socket.getOutputStream().write(encode(command));
                return read(in);
            }
        });
    }

    private static byte[] encode(Object... command) {
        var out = new ByteArrayOutputStream();
        out.writeBytes(("*" + command.length + "\r\n").getBytes(UTF_8));
        for (Object argument : command) {
            byte[] bytes =
                    argument instanceof byte[] raw ? raw : argument.toString().getBytes(UTF_8);
            out.writeBytes(("$" + bytes.length + "\r\n").getBytes(UTF_8));
            out.writeBytes(bytes);
            out.writeBytes("\r\n".getBytes(UTF_8));
        }
        return out.toByteArray();
    }

    private static @Nullable Object read(InputStream in) throws IOException {
        int kind = in.read();
        String head = line(in);
        return switch (kind) {
            case '+' -> head;
            case ':' -> Long.valueOf(head);
            case '$' -> head.equals("-1") ? null : text(in, Integer.parseInt(head));
            case '*' -> head.equals("-1") ? null : list(in, Integer.parseInt(head));
            default -> throw new TestRedis.ErrorReply(head);
        };
    }

    private static String text(InputStream in, int length) throws IOException {
        String text = new String(in.readNBytes(length), UTF_8);
        line(in);
        return text;
    }

    private static List<@Nullable Object> list(InputStream in, int size) throws IOException {
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            items.add(read(in));
        }
        return items;
    }

    private static String line(InputStream in) throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("Redis closed the connection");
            }
            line.write(next);
        }
        return line.toString(UTF_8).stripTrailing();
    }
}
