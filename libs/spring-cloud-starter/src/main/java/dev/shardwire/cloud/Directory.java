package dev.shardwire.cloud;

import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.client.View;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.List;
import org.springframework.cloud.client.ServiceInstance;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * What both discovery clients answer from. Whatever the view holds is served at once, also during an outage. That it
 * holds nothing is believed only on the registry's word; otherwise the lookup fails with a {@link Refusal}.
 */
final class Directory {
    /** After Spring's fixed lists and another registry, so that either can stand in for this one. */
    static final int ORDER = 1;

    private final NamingClient naming;
    private final View view;
    private final Duration timeout;
    private final Instances instances = new Instances();
    private final ReadChecks readChecks;
    private final Sinks.Many<Boolean> currency = Sinks.many().replay().latestOrDefault(false);

    Directory(NamingClient naming, Duration timeout) {
        this.naming = naming;
        view = naming.view();
        this.timeout = timeout;
        // The view silently lacks what the token may not read, whereas asking for any instance of it is refused.
        readChecks = new ReadChecks(service -> naming.lookup(service, "any"), System::nanoTime);
        naming.addListener(new NamingListener() {
            @Override
            public void onChanges(List<Change> changes) {
                changes.forEach(change -> instances.forget(change.entry().service()));
            }

            @Override
            public void onCurrent(boolean current) {
                readChecks.forget();
                currency.emitNext(current, Sinks.EmitFailureHandler.FAIL_FAST);
            }
        });
    }

    Lookup<ServiceInstance> instances(String service) {
        return new Lookup<>(
                naming, timeout, () -> instances.takingWork(view.instances(service)), () -> confirmAbsence(service));
    }

    Lookup<String> services() {
        return new Lookup<>(
                naming, timeout, () -> view.services().stream().sorted().toList(), this::whenCurrent);
    }

    private Mono<?> confirmAbsence(String service) {
        if (!naming.watches(service)) {
            return Mono.error(Refusal.badRequest(
                    "%s is not watched. Add it to shardwire.discovery.watch.".formatted(Refusal.quote(service))));
        }
        return whenCurrent().then(Mono.fromFuture(() -> readChecks.check(service)));
    }

    private Mono<?> whenCurrent() {
        return currency.asFlux().filter(news -> view.isCurrent()).next();
    }
}
