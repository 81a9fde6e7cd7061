package dev.shardwire.testkit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Starts a service from its extracted jar with a class-data archive, cached in the root's {@code target/launch}. The
 * archive covers only the libraries that all services have, which come first on the class path. So one archive, which
 * takes as long to make as six starts, serves them all and outlives rebuilds of our own code.
 */
final class QuickStart {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final List<String> FLAGS = List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            // The tests that start the jars as users do still verify them.
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Xmx256m",
            "-XX:InitialRAMPercentage=100",
            "-XX:+ExitOnOutOfMemoryError");
    private static final Path CACHE = Project.root().resolve("target/launch");
    private static final Map<Jar, ExtractedJar> prepared = new EnumMap<>(Jar.class);

    private QuickStart() {}

    static synchronized List<String> command(Jar jar, List<String> jvmFlags) {
        ExtractedJar extracted = prepared.computeIfAbsent(jar, unused -> Unchecked.get(() -> prepare(jar)));
        return command(extracted, "-XX:SharedArchiveFile=" + archive(extracted), jvmFlags);
    }

    private static List<String> command(ExtractedJar extracted, String archiveFlag, List<String> jvmFlags) {
        List<String> command = new ArrayList<>(List.of(JAVA, archiveFlag));
        command.addAll(FLAGS);
        command.addAll(jvmFlags);
        String classPath = classPath(Stream.concat(extracted.libraries().stream(), extracted.own().stream()));
        command.addAll(List.of("-cp", classPath, extracted.mainClass()));
        return command;
    }

    private static ExtractedJar prepare(Jar jar) throws IOException {
        if (!Files.exists(jar.path())) {
            throw new IllegalStateException(jar.path() + " is missing: run the tests with `mvn verify`");
        }
        try (var lock = FileChannel.open(Files.createDirectories(CACHE).resolve("lock"), CREATE, WRITE)) {
            lock.lock();
            ExtractedJar extracted = ExtractedJar.of(jar.path(), builtJars(), CACHE);
            if (!Files.exists(archive(extracted))) {
                dumpArchive(extracted, recordClasses(jar, extracted));
            }
            return extracted;
        }
    }

    private static List<Path> builtJars() {
        return Stream.of(Jar.values()).map(Jar::path).filter(Files::exists).toList();
    }

    /** Runs the service once, through what most tests make it do, and notes the classes it loads. */
    private static Path recordClasses(Jar jar, ExtractedJar extracted) {
        Path classList = CACHE.resolve("classes.txt");
        Tokens tokens = Tokens.withRandomSecret();
        try (var redis = TestRedis.start();
                var service = Service.of(jar).redis(redis).tokenMode(tokens)) {
            Http http = service.http().token(tokens.admin());
            service.launch(command(extracted, "-XX:DumpLoadedClassList=" + classList, List.of()));
            service.awaitReady();
            List.of("/actuator/health", "/actuator/prometheus", "/v3/api-docs", "/v1/status", "/v1/buses", "/v1/peers")
                    .forEach(http::get);
            try (TestSocket socket = http.socket("/v1/ws?peer=warm-up")) {
                socket.send("{\"type\":\"ping\"}");
            } catch (TestSocket.Refused refused) {
                // A refusal loads classes too.
            }
            service.stop();
        }
        return classList;
    }

    private static void dumpArchive(ExtractedJar extracted, Path classList) throws IOException {
        Path partial = CACHE.resolve("partial.jsa");
        Child.run(
                "class-archive",
                new ProcessBuilder(
                        JAVA,
                        "-Xshare:dump",
                        "-XX:SharedClassListFile=" + classList,
                        "-XX:SharedArchiveFile=" + partial,
                        "-cp",
                        classPath(extracted.libraries().stream())));
        Files.move(partial, archive(extracted), ATOMIC_MOVE);
    }

    private static Path archive(ExtractedJar extracted) {
        String madeFor = JAVA + Runtime.version() + extracted.libraries();
        return CACHE.resolve("libraries-%x.jsa".formatted(madeFor.hashCode()));
    }

    private static String classPath(Stream<Path> jars) {
        return jars.map(Path::toString).collect(joining(File.pathSeparator));
    }
}
