package dev.shardwire.system.deploy;

import static java.util.stream.Collectors.toMap;

import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/** The checkout's Dockerfile, as a list of instructions. */
final class Dockerfile {
    record Instruction(String keyword, String rest) {}

    private Dockerfile() {}

    static List<Instruction> instructions() {
        try {
            return Files.readString(Project.root().resolve("Dockerfile"))
                    .replace("\\\n", "")
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> line.split(" ", 2))
                    .map(parts -> new Instruction(parts[0], parts[1]))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> all(String keyword) {
        return instructions().stream()
                .filter(instruction -> instruction.keyword().equals(keyword))
                .map(Instruction::rest)
                .toList();
    }

    static Map<String, String> environment() {
        return all("ENV").stream()
                .map(setting -> setting.replace("\"", "").split("=", 2))
                .collect(toMap(parts -> parts[0], parts -> parts[1]));
    }
}
