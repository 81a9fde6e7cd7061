package dev.shardwire.testkit;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class ChildTest {
    /** A test JVM in the middle of a test. */
    static final class Parent {
        public static void main(String[] arguments) throws InterruptedException {
            var listener = new ProcessBuilder(java(Listener.class, arguments[0]));
            Child.start("listener", listener);
            System.out.println("started");
            Thread.sleep(Wait.PATIENCE.multipliedBy(3).toMillis());
        }
    }

    static final class Listener {
        public static void main(String[] arguments) throws Exception {
            try (var server = new ServerSocket()) {
                server.bind(Ports.address(Integer.parseInt(arguments[0])));
                Thread.sleep(Wait.PATIENCE.multipliedBy(3).toMillis());
            }
        }
    }

    @Test
    void aChildEndsWhenItsJvmIsKilled() {
        int port = Ports.free();
        try (Child parent = Child.start("parent", new ProcessBuilder(java(Parent.class, "" + port)))) {
            Wait.until("the child to listen", () -> parent.log().contains("started") && listens(port));

            parent.signal("KILL");

            Wait.until("the child to end", () -> !listens(port));
        }
    }

    private static boolean listens(int port) {
        try (var socket = new Socket()) {
            socket.connect(Ports.address(port));
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    private static String[] java(Class<?> main, String argument) {
        return new String[] {QuickStart.JAVA, "-cp", System.getProperty("java.class.path"), main.getName(), argument};
    }
}
