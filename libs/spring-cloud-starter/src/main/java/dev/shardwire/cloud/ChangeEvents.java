package dev.shardwire.cloud;

import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.scheduler.Schedulers;

/**
 * Publishes a {@link HeartbeatEvent} after the view has changed, which is how Spring Cloud tells of that. Listeners may
 * block: the changes that come meanwhile share the next event.
 */
final class ChangeEvents implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(ChangeEvents.class);

    private final NamingClient naming;
    private final ApplicationEventPublisher events;
    private volatile Disposable subscription = Disposables.disposed();

    ChangeEvents(NamingClient naming, ApplicationEventPublisher events) {
        this.naming = naming;
        this.events = events;
    }

    @Override
    public void start() {
        subscription = Flux.create(this::listen, FluxSink.OverflowStrategy.LATEST)
                .publishOn(Schedulers.boundedElastic(), 1)
                .subscribe(this::publish);
    }

    @Override
    public void stop() {
        subscription.dispose();
    }

    @Override
    public boolean isRunning() {
        return !subscription.isDisposed();
    }

    private void listen(FluxSink<Long> changed) {
        NamingListener listener = new NamingListener() {
            @Override
            public void onChanges(List<Change> changes) {
                // Listeners ignore an event whose value equals the last one's.
                changed.next(System.nanoTime());
            }
        };
        naming.addListener(listener);
        changed.onDispose(() -> naming.removeListener(listener));
    }

    private void publish(long change) {
        try {
            events.publishEvent(new HeartbeatEvent(this, change));
        } catch (RuntimeException e) {
            log.error("A listener to HeartbeatEvent failed", e);
        }
    }
}
