package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.TestJson;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Replays the Dockerfile without an engine: each stage is a folder, and this machine's tools stand in for its base. */
final class Image implements AutoCloseable {
    /** On the PATH of every base image. */
    private static final String BIN = "/usr/local/bin/";

    private final Jar jar;
    private final Path scratch = Project.newFolder("image");
    private final Path context = scratch.resolve("context");
    private final Map<String, Path> stages = new HashMap<>();
    private Path root = scratch;
    private Path workdir = scratch;

    private Image(Jar jar) {
        this.jar = jar;
    }

    static Image build(Jar jar) throws IOException {
        var image = new Image(jar);
        image.copyContext();
        for (Dockerfile.Instruction instruction : Dockerfile.instructions()) {
            image.replay(instruction.keyword(), instruction.rest().replace("${SERVICE}", jar.module()));
        }
        return image;
    }

    /** The files that .dockerignore lets into the build. */
    Path context() {
        return context;
    }

    List<String> entrypoint() {
        return command("ENTRYPOINT");
    }

    String program(String name) {
        return relocate(BIN + name);
    }

    List<String> healthCheck() {
        return command("HEALTHCHECK");
    }

    @Override
    public void close() {
        Project.delete(scratch);
    }

    private List<String> command(String keyword) {
        String declared = Dockerfile.all(keyword).get(0);
        return YamlFile.texts(TestJson.parse(relocate(declared.substring(declared.indexOf('[')))));
    }

    private void replay(String keyword, String rest) throws IOException {
        List<String> words = List.of(rest.split(" +", -1));
        switch (keyword) {
            case "FROM" -> {
                root = Files.createDirectory(scratch.resolve("stage-" + stages.size()));
                Files.createDirectories(Path.of(root + BIN));
                stages.put(words.get(words.size() - 1), root);
            }
            case "WORKDIR" -> workdir = Files.createDirectories(Path.of(root + rest));
            case "COPY" -> copy(words);
            case "RUN" -> run(relocate(rest.replaceFirst("^--(mount|network)=\\S+ +", "")));
            default -> assertThat(keyword).isIn("ARG", "ENV", "USER", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT");
        }
    }

    private void copy(List<String> words) {
        String source = words.get(0).startsWith("--from=")
                ? stages.get(words.get(0).substring("--from=".length())) + words.get(1)
                : context + "/" + words.get(0);
        execute("cp", "-R", source, words.get(words.size() - 1));
    }

    private void run(String script) throws IOException {
        if (!script.startsWith("mvn ")) {
            execute("sh", "-c", script);
            return;
        }
        // This build has just compiled the same sources. So Maven only checks the command and the copied modules.
        execute("sh", "-c", script.replaceFirst(" package$", " --offline validate"));
        for (String built : List.of(
                jar.module() + "/target/" + jar.module() + ".jar", "cli/target/shardwire.jar", "cli/target/lib")) {
            assertThat(script).containsPattern("-pl \\S*\\b" + built.substring(0, built.indexOf('/')) + "\\b");
            Files.createDirectories(workdir.resolve(built).getParent());
            execute("cp", "-R", Project.root().resolve(built).toString(), built);
        }
    }

    private void execute(String... command) {
        var builder = new ProcessBuilder(command).directory(workdir.toFile());
        // A step that starts the service must not reach anyone's real one. Flags for short runs save time.
        builder.environment().put("SERVER_PORT", "" + Ports.free());
        builder.environment().put("SPRING_DATA_REDIS_PORT", "" + Ports.free());
        builder.environment().put("SHARDWIRE_NAMING_URLS", "http://127.0.0.1:" + Ports.free());
        builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        Child.run("image-step", builder);
    }

    private String relocate(String text) {
        return text.replace("/app/", root + "/app/").replace(BIN, root + BIN);
    }

    private void copyContext() throws IOException {
        List<PathMatcher> ignored = new ArrayList<>();
        for (String pattern : Files.readAllLines(Project.root().resolve(".dockerignore"))) {
            assertThat(pattern).doesNotStartWith("!");
            // To Docker, a leading **/ also matches no folder at all.
            Stream.of(pattern, pattern.replaceFirst("^\\*\\*/", ""))
                    .forEach(glob -> ignored.add(FileSystems.getDefault().getPathMatcher("glob:" + glob)));
        }
        Files.walkFileTree(Project.root(), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes unused) throws IOException {
                return copyUnlessIgnored(folder) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes unused) throws IOException {
                copyUnlessIgnored(file);
                return FileVisitResult.CONTINUE;
            }

            private boolean copyUnlessIgnored(Path path) throws IOException {
                Path relative = Project.root().relativize(path);
                if (ignored.stream().anyMatch(pattern -> pattern.matches(relative))) {
                    return false;
                }
                Files.copy(path, context.resolve(relative));
                return true;
            }
        });
    }
}
