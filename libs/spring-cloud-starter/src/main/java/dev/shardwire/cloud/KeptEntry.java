package dev.shardwire.cloud;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.Refusal;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;

/** One entry of the registry, kept as the application wants it. Any thread may call it. */
final class KeptEntry implements NamingListener {
    private static final Logger log = LoggerFactory.getLogger(KeptEntry.class);
    private static final long RETRY_SECONDS = 5;

    private final NamingClient naming;
    private final ApplicationEventPublisher events;
    private @Nullable Registration wanted;
    /** Null until the entry is first {@code up}: nobody needs to hear that an unknown instance is draining. */
    private @Nullable Registration sent;

    private @Nullable Registration accepted;
    private CompletableFuture<Boolean> written = completedFuture(false);
    private boolean refusalLogged;

    KeptEntry(NamingClient naming, ApplicationEventPublisher events) {
        this.naming = naming;
        this.events = events;
    }

    /** An entry with another id is removed. */
    synchronized void keep(Registration entry) {
        if (!isOwn(entry.instanceId())) {
            remove();
        }
        wanted = entry;
        if (!entry.equals(sent) && (sent != null || entry.status() == Status.UP)) {
            send(entry);
        }
    }

    synchronized CompletableFuture<?> remove() {
        Registration old = sent;
        wanted = null;
        sent = null;
        accepted = null;
        refusalLogged = false;
        return old == null ? completedFuture(null) : naming.unregister(old.service(), old.id());
    }

    /** Completes once the registry has the latest change, with whether callers may know this instance at all. */
    synchronized CompletableFuture<Boolean> announced() {
        boolean known = sent != null && naming.view().cursor().isPresent();
        return known ? written : completedFuture(false);
    }

    @Override
    public synchronized void onSuperseded(InstanceId id) {
        if (isOwn(id)) {
            log.warn("{} was claimed by another instance, or deleted. It returns when the id is vacant.", id);
        }
    }

    @Override
    public synchronized void onReclaimed(InstanceId id) {
        if (wanted != null && isOwn(id)) {
            // The client has put back what it last registered, whatever is wanted by now.
            send(wanted);
        }
    }

    /** Not synchronized, as the application's listeners may block. */
    @Override
    public void onOverridden(InstanceId id, @Nullable Status status) {
        if (isOwn(id)) {
            log.info(status == null ? "{} is no longer drained" : "{} was drained by an operator", id);
            events.publishEvent(new StatusOverrideEvent(id, status));
        }
    }

    private synchronized boolean isOwn(InstanceId id) {
        return wanted != null && wanted.instanceId().equals(id);
    }

    private void send(Registration entry) {
        sent = entry;
        // A plain registration would take the id back from the instance that replaced this one.
        written = naming.registerUnlessSuperseded(entry)
                .thenApply(isWritten -> {
                    if (isWritten) {
                        onAccepted(entry);
                    }
                    return isWritten;
                })
                .exceptionallyCompose(failure -> onFailed(entry, failure));
    }

    private synchronized void onAccepted(Registration entry) {
        if (isOwn(entry.instanceId())) {
            accepted = entry;
            refusalLogged = false;
            log.info("{} at {} is {}", entry.instanceId(), entry.addresses().get(0), entry.status());
        }
    }

    private synchronized CompletableFuture<Boolean> onFailed(Registration entry, Throwable failure) {
        if (!(failure.getCause() instanceof Refusal refusal) || !entry.equals(sent)) {
            return CompletableFuture.failedFuture(failure);
        }
        if (!refusalLogged) {
            refusalLogged = true;
            log.error("Cannot register {}, and will keep trying: {}", entry.instanceId(), refusal.getMessage());
        }
        // The cause may pass: a token is renewed, or a unique instance leaves.
        delayedExecutor(RETRY_SECONDS, SECONDS).execute(() -> retry(entry));
        if (accepted == null) {
            return CompletableFuture.failedFuture(failure);
        }
        // Callers must hear of the status even if the registry will not have the refreshed metadata.
        return naming.registerUnlessSuperseded(accepted.withStatus(entry.status()));
    }

    private synchronized void retry(Registration refused) {
        if (refused.equals(sent) && !refused.equals(accepted)) {
            send(refused);
        }
    }
}
