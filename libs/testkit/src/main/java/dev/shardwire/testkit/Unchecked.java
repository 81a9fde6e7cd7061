package dev.shardwire.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Spares tests the checked exceptions of files, sockets and waiting: any of them simply fails the test. */
final class Unchecked {
    interface Action {
        void run() throws Exception;
    }

    private Unchecked() {}

    static <T extends @Nullable Object> T get(Callable<T> call) {
        try {
            return call.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void run(Action action) {
        get(() -> {
            action.run();
            return true;
        });
    }
}
