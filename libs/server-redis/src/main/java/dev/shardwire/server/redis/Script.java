package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.util.Assert;

/**
 * One atomic step in Redis: Lua files from the class path, joined in order and set between {@code prelude.lua}, which
 * lists what they may use, and the check of the epoch. They read {@code ARGV} and return their reply. Redis does not
 * roll a script back, so it must check before its first write.
 */
public final class Script {
    static final String HOME = "dev/shardwire/server/redis/";

    /** Functions that share out the records which senders cause in Redis. */
    public static final String QUOTA = HOME + "quota.lua";

    /** Functions that keep streams of messages in order and free of repeats. They need {@link #QUOTA} before them. */
    public static final String STREAMS = HOME + "streams.lua";

    static final Script VERSION_CHECK = new Script("version.lua", false, text(HOME + "version.lua"));

    private static final String EVEN_IF_FULL = " flags=allow-oom";
    private static final String NO_WRITES = " flags=no-writes";

    private final String file;
    private final boolean mayWrite;
    private final RedisScript<?> lua;

    private Script(String file, boolean mayWrite, String source) {
        // Spring Data decodes the source in the platform's charset, which could change other characters and the digest.
        Assert.isTrue(US_ASCII.newEncoder().canEncode(source), () -> file + " and its parts must be ASCII");
        this.file = file;
        this.mayWrite = mayWrite;
        lua = RedisScript.of(source);
    }

    /** A script that a full Redis refuses before its first line. */
    public static Script writing(String... files) {
        return guarded("", List.of(files));
    }

    /** A script that writes even to a full Redis, because it removes data or adds a bounded amount. */
    public static Script freeing(String... files) {
        return guarded(EVEN_IF_FULL, List.of(files));
    }

    public static Script reading(String... files) {
        return guarded(NO_WRITES, List.of(files));
    }

    static Script opening(Keyspace keyspace) {
        var body = new StringBuilder(function("local function mint(previous)", keyspace.mintFiles()));
        body.append("local migrations = {}\n");
        keyspace.migrationFiles()
                .forEach((from, files) -> body.append(function("migrations[" + from + "] = function()", files)));
        return withPrelude("open.lua", EVEN_IF_FULL, body + text(HOME + "open.lua"));
    }

    /** Its last file's name, without the folder and {@code .lua}. */
    String name() {
        return file.substring(file.lastIndexOf('/') + 1, file.lastIndexOf('.'));
    }

    boolean mayWrite() {
        return mayWrite;
    }

    String source() {
        return lua.getScriptAsString();
    }

    String sha() {
        return lua.getSha1();
    }

    @Override
    public String toString() {
        return file;
    }

    private static Script guarded(String flags, List<String> files) {
        String last = files.isEmpty() ? "guarded.lua" : files.get(files.size() - 1);
        return withPrelude(last, flags, function("local function script()", files) + text(HOME + "guarded.lua"));
    }

    private static Script withPrelude(String file, String flags, String body) {
        String source = String.join("\n", "#!lua" + flags, text(HOME + "prelude.lua"), body);
        return new Script(file, !flags.equals(NO_WRITES), source);
    }

    private static String function(String heading, List<String> files) {
        return files.stream().map(Script::text).collect(Collectors.joining("\n", heading + "\n", "\nend\n"));
    }

    private static String text(String file) {
        try {
            return new ClassPathResource(file, Script.class.getClassLoader()).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
