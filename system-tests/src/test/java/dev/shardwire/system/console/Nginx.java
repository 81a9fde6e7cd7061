package dev.shardwire.system.console;

import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** An nginx on loopback that serves the example of the deployment page, and a bare proxy on a second port. */
final class Nginx implements AutoCloseable {
    private static final Pattern EXAMPLE = Pattern.compile("```nginx\n(.*?)```", Pattern.DOTALL);

    /** Debian's place for it is not on an ordinary user's PATH. */
    private static final Path DEBIANS = Path.of("/usr/sbin/nginx");

    private static final String CONFIG = """
            daemon off;
            master_process off;
            pid nginx.pid;
            error_log stderr;
            events {}
            http {
                access_log off;
                client_body_temp_path body;
                proxy_temp_path proxy;
                fastcgi_temp_path fastcgi;
                uwsgi_temp_path uwsgi;
                scgi_temp_path scgi;
                server {
                    listen 127.0.0.1:%d;
                    %s
                }
                server {
                    listen 127.0.0.1:%d;
                    location /naming/ { proxy_pass http://127.0.0.1:8081/; }
                    location /bus/ { proxy_pass http://127.0.0.1:8082/; }
                    location /gateway/ { proxy_pass http://127.0.0.1:8083/; }
                }
            }
            """;

    private final int examplePort = Ports.free();
    private final int barePort = Ports.free();
    private final Path folder = Project.newFolder("nginx");
    private final Child process;

    Nginx(Suite suite) throws IOException {
        String config = CONFIG.formatted(examplePort, example(), barePort)
                .replace("http://127.0.0.1:8081", suite.naming(0).url())
                .replace("http://127.0.0.1:8082", suite.bus(0).url())
                .replace("http://127.0.0.1:8083", suite.gateway(0).url());
        Path file = Files.writeString(folder.resolve("nginx.conf"), config);
        String program = Files.isExecutable(DEBIANS) ? DEBIANS.toString() : "nginx";
        process = Child.start("nginx", new ProcessBuilder(program, "-p", folder.toString(), "-c", file.toString()));
        await().failFast(() -> !process.isAlive())
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), barePort).close());
    }

    /** The server that is set up as the deployment page says. */
    String url() {
        return "http://" + Ports.HOST + ":" + examplePort;
    }

    /** The server that has nothing but {@code proxy_pass}. */
    String bareUrl() {
        return "http://" + Ports.HOST + ":" + barePort;
    }

    @Override
    public void close() {
        process.close();
        Project.delete(folder);
    }

    private static String example() throws IOException {
        String page = Files.readString(Project.root().resolve("docs/guides/deploy.md"));
        return EXAMPLE.matcher(page).results().findFirst().orElseThrow().group(1);
    }
}
