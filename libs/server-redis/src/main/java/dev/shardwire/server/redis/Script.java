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

    private static final String EVEN_IF_FULL = " flags=allow-oom";

    static final Script VERSION_CHECK = new Script("version.lua", false, false, text(HOME + "version.lua"));
    static final Script TRIM = guarded(EVEN_IF_FULL, false, HOME + "trim.lua");

    private final String file;
    private final boolean commit;
    private final boolean needsRoom;
    private final RedisScript<?> lua;

    private Script(String file, boolean commit, boolean needsRoom, String source) {
        // Spring Data decodes the source in the platform's charset, which could change other characters and the digest.
        Assert.isTrue(US_ASCII.newEncoder().canEncode(source), () -> file + " and its parts must be ASCII");
        this.file = file;
        this.commit = commit;
        this.needsRoom = needsRoom;
        lua = RedisScript.of(source);
    }

    /** A script that a full Redis refuses before its first line. */
    public static Script writing(String... files) {
        return guarded("", true, files);
    }

    /** A script that writes even to a full Redis, because it removes data or adds a bounded amount. */
    public static Script freeing(String... files) {
        return guarded(EVEN_IF_FULL, true, files);
    }

    public static Script reading(String... files) {
        return guarded(" flags=no-writes", false, files);
    }

    static Script opening(Keyspace keyspace) {
        var body = new StringBuilder(function("local function mint(previous)", keyspace.mintFiles()));
        body.append(function("local function usage()", keyspace.usageFiles()));
        body.append("local migrations = {}\n");
        keyspace.migrationFiles()
                .forEach((from, files) -> body.append(function("migrations[" + from + "] = function()", files)));
        return new Script("open.lua", false, false, prelude(EVEN_IF_FULL) + body + text(HOME + "open.lua"));
    }

    /** Whether a call carries a batch of the service's writes. Reads and upkeep do not. */
    boolean isCommit() {
        return commit;
    }

    boolean needsRoom() {
        return needsRoom;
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

    private static Script guarded(String flags, boolean commit, String... files) {
        String last = files.length == 0 ? "guarded.lua" : files[files.length - 1];
        String body = function("local function script()", List.of(files));
        return new Script(last, commit, flags.isEmpty(), prelude(flags) + body + text(HOME + "guarded.lua"));
    }

    private static String prelude(String flags) {
        return "#!lua" + flags + "\n" + text(HOME + "prelude.lua") + "\n";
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
