package dev.shardwire.testkit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.stream.Collectors.toCollection;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.zip.Deflater;

/**
 * A fat jar taken apart into plain jars.
 *
 * @param libraries those that the other fat jars have too, and that a rebuild leaves alone
 * @param own our code, and the remaining libraries
 */
record ExtractedJar(List<Path> libraries, List<Path> own, String mainClass) {
    private static final String LIBRARIES = "BOOT-INF/lib/";
    private static final String CLASSES = "BOOT-INF/classes/";

    static ExtractedJar of(Path fatJar, List<Path> otherFatJars, Path cache) throws IOException {
        try (var jar = new JarFile(fatJar.toFile())) {
            Attributes manifest = jar.getManifest().getMainAttributes();
            String ourSuffix = "-" + manifest.getValue("Implementation-Version") + ".jar";
            List<Path> libraries = new ArrayList<>();
            List<Path> own = new ArrayList<>(List.of(application(jar, cache)));
            Set<String> common = namesIn(fatJar);
            for (Path other : otherFatJars) {
                common.retainAll(namesIn(other));
            }
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().startsWith(LIBRARIES) && !entry.isDirectory()) {
                    boolean isCommon =
                            common.contains(entry.getName()) && !entry.getName().endsWith(ourSuffix);
                    (isCommon ? libraries : own).add(library(jar, entry, cache));
                }
            }
            // A class-data archive holds only for the same jars in the same order.
            libraries.sort(Comparator.naturalOrder());
            return new ExtractedJar(libraries, own, manifest.getValue("Start-Class"));
        }
    }

    private static Set<String> namesIn(Path fatJar) throws IOException {
        try (var jar = new JarFile(fatJar.toFile())) {
            return jar.stream().map(JarEntry::getName).collect(toCollection(HashSet::new));
        }
    }

    private static Path library(JarFile jar, JarEntry entry, Path cache) throws IOException {
        String name = entry.getName().substring(LIBRARIES.length());
        Path file = cache.resolve(name.replace(".jar", "-%x.jar".formatted(entry.getCrc())));
        if (!Files.exists(file)) {
            Path partial = cache.resolve("partial");
            try (InputStream content = jar.getInputStream(entry)) {
                Files.copy(content, partial, REPLACE_EXISTING);
            }
            Files.move(partial, file, ATOMIC_MOVE);
        }
        return file;
    }

    private static Path application(JarFile jar, Path cache) throws IOException {
        int checksum = jar.stream().map(e -> e.getName() + e.getCrc()).toList().hashCode();
        Path file = cache.resolve("application-%x.jar".formatted(checksum));
        if (Files.exists(file)) {
            return file;
        }
        Path partial = cache.resolve("partial");
        try (var out = new JarOutputStream(Files.newOutputStream(partial), jar.getManifest())) {
            out.setLevel(Deflater.NO_COMPRESSION);
            Set<String> written = new HashSet<>(Set.of("", JarFile.MANIFEST_NAME));
            for (JarEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName().replace(CLASSES, "");
                if (belongsToApplication(entry.getName()) && written.add(name)) {
                    out.putNextEntry(new JarEntry(name));
                    jar.getInputStream(entry).transferTo(out);
                }
            }
        }
        return Files.move(partial, file, ATOMIC_MOVE);
    }

    /** Repackaging leaves META-INF at the top, where it adds the nested-jar loader's own services. */
    private static boolean belongsToApplication(String name) {
        return name.startsWith(CLASSES) || (name.startsWith("META-INF/") && !name.startsWith("META-INF/services/"));
    }
}
