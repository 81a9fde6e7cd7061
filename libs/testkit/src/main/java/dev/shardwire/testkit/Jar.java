package dev.shardwire.testkit;

import java.nio.file.Path;
import java.util.List;

/** The three services' jars, as the build leaves them. */
public enum Jar {
    NAMING("naming-service"),
    BUS("bus-router"),
    GATEWAY("p2p-gateway");

    private final String module;

    Jar(String module) {
        this.module = module;
    }

    public String module() {
        return module;
    }

    public Path path() {
        return Project.root().resolve(module + "/target/" + module + ".jar");
    }

    /** The command that starts this jar quickly, on a 256 MiB heap. Of two JVM flags, the one given here wins. */
    public List<String> command(List<String> jvmFlags) {
        return QuickStart.command(this, jvmFlags);
    }
}
