package dev.shardwire.testkit;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where things are in the checkout that the tests run in. */
public final class Project {
    private Project() {}

    public static Path root() {
        for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
            if (Files.isDirectory(folder.resolve("libs/testkit"))) {
                return folder;
            }
        }
        throw new IllegalStateException("Tests must run inside the checkout");
    }

    /** A new, empty folder in the running module's {@code target/scratch}. */
    public static Path newFolder(String name) {
        return Unchecked.get(() -> Files.createTempDirectory(
                Files.createDirectories(Path.of("target", "scratch").toAbsolutePath()), name + "-"));
    }

    /** Removes a folder with all that is in it, if it exists. */
    public static void delete(Path folder) {
        Unchecked.run(
                () -> new ProcessBuilder("rm", "-rf", folder.toString()).start().waitFor());
    }

    /** A new file for a process's output, in the running module's {@code target/logs}. */
    static Path newLog(String name) {
        return Unchecked.get(() -> Files.createTempFile(
                Files.createDirectories(Path.of("target", "logs").toAbsolutePath()), name + "-", ".log"));
    }
}
