package dev.shardwire.cloud;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.Refusal;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.cloud.client.discovery.event.InstanceRegisteredEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;

/**
 * Keeps this application's entry in step with its readiness: none until it first accepts traffic, then {@code up} or
 * {@code draining}. Its phase is the default one, which stops before the web server does.
 */
final class SelfRegistration
        implements SmartLifecycle, DisposableBean, ApplicationListener<AvailabilityChangeEvent<ReadinessState>> {
    private static final Logger log = LoggerFactory.getLogger(SelfRegistration.class);
    private static final long RETRY_SECONDS = 5;

    private final NamingClient naming;
    private final ShardwireSettings.Discovery settings;
    private final Supplier<Optional<Registration>> ownEntry;
    private final ApplicationContext context;
    private volatile @Nullable Registration entry;
    private volatile boolean running;
    private volatile boolean ready;

    // Touched only on the naming client's loop.
    private @Nullable Status claimed;
    private CompletableFuture<?> written = CompletableFuture.completedFuture(null);
    private boolean superseded;
    private boolean refusalLogged;

    SelfRegistration(
            NamingClient naming,
            ShardwireSettings.Discovery settings,
            Supplier<Optional<Registration>> ownEntry,
            ApplicationContext context) {
        this.naming = naming;
        this.settings = settings;
        this.ownEntry = ownEntry;
        this.context = context;
        naming.addListener(new Ownership());
    }

    @Override
    public void start() {
        entry = ownEntry.get().orElse(null);
        running = true;
        naming.loop().execute(this::update);
    }

    @Override
    public void onApplicationEvent(AvailabilityChangeEvent<ReadinessState> event) {
        ready = event.getState() == ReadinessState.ACCEPTING_TRAFFIC;
        if (running) {
            naming.loop().execute(this::update);
        }
        if (ready) {
            // Spring Cloud's health indicators and gateway routes wait for this, also where nothing is registered.
            context.publishEvent(new InstanceRegisteredEvent<>(this, settings));
        }
    }

    /** Returns once callers have had time to hear that this instance is draining. */
    @Override
    public void stop() {
        running = false;
        CompletableFuture<Boolean> announced =
                CompletableFuture.supplyAsync(this::drain, naming.loop()).thenCompose(result -> result);
        try {
            if (announced.get(settings.timeout().toMillis(), MILLISECONDS)) {
                Thread.sleep(settings.drainTime().toMillis());
            }
        } catch (ExecutionException | TimeoutException e) {
            log.warn("Stopping unannounced, as the naming service has not confirmed that this instance is draining");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Closing the client removes the entry too, but its tombstone would say {@code disconnected}. */
    @Override
    public void destroy() {
        Registration own = entry;
        if (own != null && naming.view().isCurrent()) {
            naming.unregister(own.service(), own.id())
                    .orTimeout(settings.timeout().toMillis(), MILLISECONDS)
                    .exceptionally(failure -> null)
                    .join();
        }
    }

    /** Completes with whether callers may still know this instance. */
    private CompletableFuture<Boolean> drain() {
        update();
        boolean known = claimed != null && !superseded && naming.view().cursor().isPresent();
        return known ? written.thenApply(cursor -> true) : CompletableFuture.completedFuture(false);
    }

    private void update() {
        Registration own = entry;
        Status wanted = ready && running ? Status.UP : Status.DRAINING;
        // Any registration is a new claim, which would take the id back from the instance that replaced this one.
        if (own == null || superseded || wanted == claimed || (claimed == null && wanted == Status.DRAINING)) {
            return;
        }
        claimed = wanted;
        written = naming.register(own.withStatus(wanted)).whenComplete((cursor, failure) -> {
            if (failure == null) {
                refusalLogged = false;
                log.info("{} at {} is {}", own.instanceId(), own.addresses().get(0), wanted);
            } else if (failure instanceof Refusal refusal) {
                onRefused(own, wanted, refusal);
            }
        });
    }

    /** The cause may pass: a token is renewed, or a unique instance leaves. */
    private void onRefused(Registration own, Status refused, Refusal refusal) {
        if (!refusalLogged) {
            refusalLogged = true;
            log.error("Cannot register {}, and will keep trying: {}", own.instanceId(), refusal.getMessage());
        }
        naming.loop()
                .schedule(
                        () -> {
                            if (running && claimed == refused) {
                                claimed = refused == Status.UP ? null : Status.UP;
                                update();
                            }
                        },
                        RETRY_SECONDS,
                        SECONDS);
    }

    private final class Ownership implements NamingListener {
        @Override
        public void onSuperseded(InstanceId id) {
            if (isOwn(id)) {
                superseded = true;
                log.warn("{} was claimed by another instance, or deleted. It returns when the id is vacant.", id);
            }
        }

        @Override
        public void onReclaimed(InstanceId id) {
            if (isOwn(id)) {
                superseded = false;
                update();
            }
        }

        private boolean isOwn(InstanceId id) {
            Registration own = entry;
            return own != null && own.instanceId().equals(id);
        }
    }
}
