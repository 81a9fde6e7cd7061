package dev.shardwire.cloud;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.client.View;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.client.ServiceInstance;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * What both discovery clients answer from. Whatever the view holds is served at once, also during an outage. That it
 * holds nothing is believed only on the registry's word; otherwise the lookup fails with a {@link Refusal}.
 */
final class Directory {
    /** After Spring's fixed lists and another registry, so that either can stand in for this one. */
    static final int ORDER = 1;

    private final NamingClient naming;
    private final View view;
    private final @Nullable List<String> watch;
    private final Duration timeout;
    private final Sinks.Many<Boolean> currency = Sinks.many().replay().latestOrDefault(false);

    Directory(NamingClient naming, ShardwireSettings.Discovery settings) {
        this.naming = naming;
        view = naming.view();
        watch = settings.watch() == null
                ? null
                : settings.watch().stream().map(InstanceId::normal).toList();
        timeout = settings.timeout();
        naming.addListener(new NamingListener() {
            @Override
            public void onCurrent(boolean current) {
                currency.emitNext(current, Sinks.EmitFailureHandler.FAIL_FAST);
            }
        });
    }

    Mono<List<ServiceInstance>> instances(String service) {
        return lookUp(() -> Instances.takingWork(view.instances(service)), () -> confirmAbsence(service));
    }

    Mono<List<String>> services() {
        return lookUp(() -> view.services().stream().sorted().toList(), this::whenCurrent);
    }

    private <T> Mono<List<T>> lookUp(Supplier<List<T>> read, Supplier<Mono<?>> confirmation) {
        return Mono.defer(() -> {
            List<T> known = read.get();
            if (!known.isEmpty()) {
                return Mono.just(known);
            }
            return confirmation
                    .get()
                    .timeout(timeout, Mono.error(this::unreachable))
                    // A subscriber's work must not hold up the naming client's only thread.
                    .publishOn(Schedulers.parallel())
                    .then(Mono.fromSupplier(read));
        });
    }

    private Mono<?> confirmAbsence(String service) {
        if (watch == null ? service.equals(Services.P2P_PEER) : !watch.contains(InstanceId.normal(service))) {
            return Mono.error(Refusal.badRequest(
                    "%s is not watched. Add it to shardwire.discovery.watch.".formatted(Refusal.quote(service))));
        }
        // The view silently lacks what the token may not read, whereas asking for any instance of it is refused.
        return whenCurrent().then(Mono.fromFuture(() -> naming.lookup(service, "any")));
    }

    private Mono<?> whenCurrent() {
        return currency.asFlux().filter(news -> view.isCurrent()).next();
    }

    private Refusal unreachable() {
        return Refusal.unavailable(
                "The naming service has not answered within %d ms. Check shardwire.naming.urls and the token."
                        .formatted(timeout.toMillis()));
    }
}
