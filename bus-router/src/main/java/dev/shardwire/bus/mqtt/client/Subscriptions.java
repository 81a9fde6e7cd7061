package dev.shardwire.bus.mqtt.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import dev.shardwire.bus.mqtt.mapping.TopicNames;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.bus.mqtt.session.SessionState;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption.RetainedHandlingPolicy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A client's SUBSCRIBE and UNSUBSCRIBE, one at a time. Each filter takes effect in Redis first, and then here. */
final class Subscriptions {

    private final Context context;
    private final InFlight inFlight;
    private final Responding responding;
    private final LogReader log;
    private final @Nullable SessionJobs jobs;
    private final Map<String, Subscription> byFilter = new LinkedHashMap<>(2);
    private int filterBytes;

    Subscriptions(Context context, InFlight inFlight, Responding responding) {
        this.context = context;
        this.inFlight = inFlight;
        this.responding = responding;
        log = new LogReader(context, inFlight);
        String queueId = context.queueId();
        jobs = queueId == null ? null : new SessionJobs(context, inFlight, queueId, byFilter.values(), log);
    }

    /** Takes up what the session had. */
    CompletableFuture<?> resume(List<SessionState.Filter> stored) {
        if (!stored.isEmpty()) {
            requireScope();
        }
        stored.forEach(one -> put(new Subscription(one.filter(), one.options())));
        return changing(() -> collect(Subscription::options).thenCompose(done -> inTurn(stored, this::takeUp)))
                .thenRun(() -> log.afterRetained(inFlight::giveUpRetainedValues));
    }

    CompletableFuture<?> subscribe(Packet.Subscribe packet) {
        // Whatever a filter brings follows the SUBACK.
        Output.Hold answer = context.output().hold();
        List<Integer> codes = new ArrayList<>();
        List<String> causes = new ArrayList<>(List.of(""));
        return changing(() -> inTurn(
                        packet.filters(),
                        wanted -> nothing().thenCompose(begun -> add(wanted)).handle((done, failure) -> {
                            MqttRefusal why = failure == null
                                    ? null
                                    : context.shared().refusals().apply(failure);
                            if (why != null && !why.isFinal()) {
                                throw why;
                            }
                            causes.set(0, why == null ? causes.get(0) : why.detail());
                            return codes.add(
                                    why == null
                                            ? wanted.options().qos()
                                            : why.reason().code());
                        })))
                .thenRun(() -> answer.release(context.packets().subAck(packet.packetId(), codes, causes.get(0))));
    }

    CompletableFuture<?> unsubscribe(Packet.Unsubscribe packet) {
        List<Reason> reasons = new ArrayList<>();
        return inTurn(packet.filters(), filter -> {
                    Subscription subscription = byFilter.get(filter);
                    reasons.add(subscription == null ? Reason.NO_SUBSCRIPTION_EXISTED : Reason.SUCCESS);
                    return subscription == null ? nothing() : remove(subscription);
                })
                .thenRun(() -> context.output().send(context.packets().unsubAck(packet.packetId(), reasons)));
    }

    void close() {
        byFilter.values().forEach(this::stop);
        log.close();
        if (jobs != null) {
            jobs.close();
        }
    }

    private CompletableFuture<?> takeUp(SessionState.Filter stored) {
        Subscription subscription = requireNonNull(byFilter.get(stored.filter().text()));
        return start(subscription, stored.shareId(), stored.isOwedRetained(), /* isNew= */ false);
    }

    private CompletableFuture<?> add(Packet.Wanted wanted) {
        requireScope();
        TopicFilter filter = wanted.filter();
        Subscription existing = byFilter.get(filter.text());
        if (existing != null) {
            return replace(
                    existing,
                    wanted.options(),
                    wanted.retainHandling() == RetainedHandlingPolicy.SEND_AT_SUBSCRIBE && !filter.isShared());
        } else if (filter.isTooLong()) {
            throw new MqttRefusal(Reason.TOPIC_FILTER_INVALID, "A filter may have " + TopicNames.MAX_BYTES + " bytes.");
        } else if (byFilter.size() == TopicFilter.MAX_A_SESSION
                || filterBytes + filter.bytes() > TopicFilter.MAX_BYTES_A_SESSION) {
            throw Refusal.tooMany("A session may have " + TopicFilter.MAX_A_SESSION + " filters of "
                    + TopicFilter.MAX_BYTES_A_SESSION + " bytes in all. Use wildcards.");
        }
        boolean getsRetained =
                wanted.retainHandling() != RetainedHandlingPolicy.DONT_SEND_AT_SUBSCRIBE && !filter.isShared();
        var subscription = new Subscription(filter, wanted.options());
        put(subscription);
        CompletableFuture<?> started = nothing()
                .thenCompose(begun -> store(subscription, wanted.options(), getsRetained))
                .thenCompose(shareId -> collect(Subscription::options)
                        .thenCompose(done -> start(subscription, shareId, getsRetained, /* isNew= */ true)));
        return undoingWith(started, () -> remove(subscription));
    }

    /** No message is lost on the way from the old options to the new. */
    private CompletableFuture<?> replace(Subscription subscription, Packet.Options options, boolean getsRetained) {
        Packet.Options before = subscription.options();
        boolean isOwed = getsRetained || subscription.isOwedRetained;
        // Until the new values are on their way, nothing may tell Redis that none are owed.
        subscription.isOwedRetained = false;
        if (options.qos() == 0) {
            subscription.change(options, endOfLog());
        }
        CompletableFuture<?> changed = store(subscription, options, isOwed)
                .thenCompose(shareId -> collect(one -> one.equals(subscription) ? options : one.options()))
                .thenCompose(done -> {
                    context.requireOpen();
                    subscription.change(options, endOfLog());
                    subscription.isOwedRetained = isOwed && jobs != null;
                    CompletableFuture<?> begun = getsRetained ? sendRetainedAgain(subscription) : nothing();
                    log.settleIfDue(subscription);
                    return begun;
                });
        return undoingWith(changed, () -> store(subscription, before, isOwed));
    }

    /** The backlog goes first, or the client would see older values after the current ones. */
    private CompletableFuture<?> sendRetainedAgain(Subscription subscription) {
        if (jobs == null || !jobs.hasQueue()) {
            return log.sendRetained(subscription, /* isNew= */ false);
        }
        if (!subscription.awaitsBacklog) {
            subscription.awaitsBacklog = true;
            jobs.afterBacklog(endOfLog());
        }
        return nothing();
    }

    private CompletableFuture<?> start(Subscription subscription, String shareId, boolean getsRetained, boolean isNew) {
        CompletableFuture<?> begun = nothing();
        if (subscription.filter.isShared()) {
            subscription.share = new ShareJobs(context, inFlight, shareId, subscription, jobs);
            begun = subscription.share.start();
        } else {
            log.add(subscription);
        }
        if (getsRetained) {
            subscription.isOwedRetained = jobs != null;
            begun = log.sendRetained(subscription, isNew).thenAccept(cut -> subscription.beginAfter(isNew ? cut : 0));
        } else if (isNew) {
            subscription.beginAfter(endOfLog());
        }
        return begun.thenCompose(done -> responding.add(subscription, shareId));
    }

    private void put(Subscription subscription) {
        byFilter.put(subscription.filter.text(), subscription);
        filterBytes += subscription.filter.bytes();
    }

    private CompletableFuture<?> remove(Subscription subscription) {
        byFilter.remove(subscription.filter.text());
        filterBytes -= subscription.filter.bytes();
        stop(subscription);
        CompletableFuture<?> forgotten =
                isStored(subscription) ? context.session().unsubscribe(subscription.filter) : nothing();
        return forgotten.thenCompose(done -> collect(Subscription::options));
    }

    private void stop(Subscription subscription) {
        subscription.isOwedRetained = false;
        log.remove(subscription);
        responding.remove(subscription);
        if (subscription.share != null) {
            subscription.share.close();
        }
    }

    /** Completes with the id of its share, if it has one. */
    private CompletableFuture<String> store(Subscription subscription, Packet.Options options, boolean isOwedRetained) {
        return isStored(subscription)
                ? context.session()
                        .subscribe(
                                subscription.filter,
                                options,
                                isOwedRetained,
                                context.bus().path().text().length())
                : CompletableFuture.completedFuture("");
    }

    /** A share must know its sessions, even those that end with their connections. */
    private boolean isStored(Subscription subscription) {
        return jobs != null || subscription.filter.isShared();
    }

    private CompletableFuture<?> collect(Function<Subscription, Packet.Options> options) {
        return jobs == null ? nothing() : jobs.collectFor(options);
    }

    /** Begins once this router has heard all that any has acknowledged, and will hear the others' transient messages. */
    private CompletableFuture<?> changing(Supplier<CompletableFuture<?>> work) {
        Optional<SessionJobs> paused = Optional.ofNullable(jobs);
        paused.ifPresent(SessionJobs::pause);
        return context.replica()
                .relay()
                .listen()
                .thenCompose(listening -> context.replica().current())
                .thenCompose(state -> work.get())
                .thenRun(() -> paused.ifPresent(SessionJobs::proceed));
    }

    private void requireScope() {
        context.caller().require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
    }

    private long endOfLog() {
        return context.replica().state().head().position();
    }

    /** After an unknown outcome the connection ends, and the next one goes by what Redis has. */
    private static CompletableFuture<?> undoingWith(CompletableFuture<?> change, Supplier<CompletableFuture<?>> undo) {
        return change.thenApply(done -> true).exceptionallyCompose(failure -> {
            boolean isFinal = Futures.causeOf(failure) instanceof Refusal why && !why.isUnavailable();
            return (isFinal ? undo.get() : nothing()).thenCompose(undone -> CompletableFuture.failedFuture(failure));
        });
    }

    /** Each step begins in a task of its own, so that a long list neither holds the loop up nor deepens the stack. */
    private <T> CompletableFuture<?> inTurn(List<T> items, Function<T, CompletableFuture<?>> step) {
        CompletableFuture<?> last = nothing();
        for (T item : items) {
            last = last.thenComposeAsync(
                    done -> {
                        context.requireOpen();
                        return step.apply(item).thenApply(any -> true);
                    },
                    context.shared().loop());
        }
        return last;
    }

    private static CompletableFuture<Boolean> nothing() {
        return CompletableFuture.completedFuture(true);
    }
}
