package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stand-ins play {@code java} and {@code locale}, since a machine has few locales installed. */
class LauncherTest {
    @TempDir
    Path programs;

    @ParameterizedTest
    @CsvSource({"de_DE.UTF-8, UTF-8, de_DE.UTF-8", "de_DE, ISO-8859-1, de_DE", "xx_XX.UTF-8, ANSI_X3.4-1968, C.UTF-8"})
    void javaGetsAWorkingEncodingAndNoLanguage(String locale, String charmap, String expected) throws IOException {
        install("locale", "echo " + charmap);
        install("java", "env | grep -E '^(LC_|LANG)'");
        var launcher = new ProcessBuilder("bash", "shardwire.sh").redirectError(ProcessBuilder.Redirect.DISCARD);
        launcher.environment().clear();
        launcher.environment().put("PATH", programs + ":" + System.getenv("PATH"));
        launcher.environment().put("LC_ALL", locale);
        launcher.environment().put("LANGUAGE", "de");

        String variables = new String(launcher.start().getInputStream().readAllBytes(), UTF_8);

        assertThat(variables).isEqualTo("LC_CTYPE=" + expected + "\n");
    }

    private void install(String name, String script) throws IOException {
        Path program = Files.writeString(programs.resolve(name), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    }
}
