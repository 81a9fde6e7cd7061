package dev.shardwire.naming.client;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells every listener, so that one that throws harms neither the others nor the client. */
final class Listeners {
    private static final Logger log = LoggerFactory.getLogger(Listeners.class);

    private final List<NamingListener> listeners;

    Listeners(List<NamingListener> initial) {
        listeners = new CopyOnWriteArrayList<>(initial);
    }

    void add(NamingListener listener) {
        listeners.add(listener);
    }

    void remove(NamingListener listener) {
        listeners.remove(listener);
    }

    void tell(Consumer<NamingListener> news) {
        for (NamingListener listener : listeners) {
            try {
                news.accept(listener);
            } catch (RuntimeException e) {
                log.error("A naming listener failed", e);
            }
        }
    }
}
