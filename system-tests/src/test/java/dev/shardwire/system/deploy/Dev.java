package dev.shardwire.system.deploy;

import dev.shardwire.testkit.Project;
import java.util.List;
import java.util.Map;

public final class Dev {
    private Dev() {}

    /** {@code ./dev} with these variables, and without the secret, token or URLs of whoever runs the tests. */
    public static ProcessBuilder command(Map<String, String> environment, String... arguments) {
        var builder = new ProcessBuilder(Project.root().resolve("dev").toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().keySet().removeIf(name -> name.startsWith("SHARDWIRE_"));
        builder.environment().putAll(environment);
        return builder;
    }
}
