package dev.shardwire.bench.ours;

import dev.shardwire.bench.measure.Processes;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A service's jar laid out as in its image, with a folder under {@code target} in the place of {@code /app}. */
public final class Image {
    private static final String JAVA = Processes.jdkTool("java");

    /** Each run extracts afresh: every build gives its jar the same date, so the date cannot tell an old one. */
    private static final Set<Jar> EXTRACTED = EnumSet.noneOf(Jar.class);

    private final Path folder;
    private final Path jar;

    private Image(Path folder, Path jar) {
        this.folder = folder;
        this.jar = jar;
    }

    public static Image of(Jar service) {
        Path folder = Path.of("target", "images", service.module()).toAbsolutePath();
        Path jar = folder.resolve("service.jar");
        // The extracted jar keeps the fat one's name.
        File extracted = folder.resolve(service.path().getFileName()).toFile();
        if (EXTRACTED.add(service)) {
            Project.delete(folder);
            Child.run(
                    "extract",
                    new ProcessBuilder(
                            JAVA,
                            "-Djarmode=tools",
                            "-jar",
                            "" + service.path(),
                            "extract",
                            "--destination",
                            "" + folder));
            if (!extracted.renameTo(jar.toFile())) {
                throw new IllegalStateException("Extraction left no " + extracted);
            }
        }
        return new Image(folder, jar);
    }

    public static List<String> command(List<String> jvmFlags, Path jar) {
        List<String> command = new ArrayList<>(List.of(JAVA));
        command.addAll(jvmFlags);
        command.addAll(List.of("-jar", jar.toString()));
        return command;
    }

    public Path jar() {
        return jar;
    }

    /** Runs the Dockerfile's step that makes the class archive, and returns the flag that uses it. */
    public String archive(Shipped shipped) {
        Child.run("scripts", new ProcessBuilder("cp", "-R", Project.root() + "/scripts/image/.", "" + folder));
        var step = new ProcessBuilder("sh", "-c", shipped.archiveStep()).directory(folder.toFile());
        step.environment().put("SERVER_PORT", "" + Ports.free());
        step.environment().merge("PATH", Processes.jdkTool(""), (path, jdk) -> jdk + File.pathSeparator + path);
        step.environment().put("SPRING_DATA_REDIS_PORT", "" + Ports.free());
        Child.run("archive", step);
        return shipped.archiveFlag().replace("/app/", folder + "/");
    }
}
