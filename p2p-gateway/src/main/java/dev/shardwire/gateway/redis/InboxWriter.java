package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.ObjectJson;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.redis.Batcher;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** Delivers to hosted peers. Concurrent messages to one location share one call to Redis, and wait for no other. */
@Component
public final class InboxWriter {
    private static final Script STORE = Script.writing(Repeats.withOnce(
            "gateway/redis/position.lua",
            "gateway/redis/room.lua",
            "gateway/redis/tally.lua",
            "gateway/redis/mail.lua",
            "gateway/redis/store.lua"));
    private static final int BATCH_MESSAGES = 256;
    private static final int BATCH_BYTES = 1 << 20;

    private record Pending(PeerMessage message, String prefix, byte[] body, Consumer<Outcome> outcome) {}

    private final Partitions partitions;
    private final StateLoop loop;
    private final Drops drops;
    private final Repeats repeats;
    private final String caps;
    private final Map<Location, Destination> destinations = new HashMap<>();

    InboxWriter(Partitions partitions, StateLoop loop, Drops drops, Repeats repeats, GatewaySettings settings) {
        this.partitions = partitions;
        this.loop = loop;
        this.drops = drops;
        this.repeats = repeats;
        caps = MailCaps.argument(settings.inbox());
    }

    /** The inboxes at this location. */
    public Destination at(Location location) {
        return destinations.computeIfAbsent(location, this::newDestination);
    }

    private Destination newDestination(Location location) {
        Batcher<Pending> batcher = new Batcher<>(
                loop, BATCH_MESSAGES, BATCH_BYTES, pending -> pending.body.length, batch -> store(location, batch));
        return (message, outcome) -> {
            Structure structure = message.contents().structure();
            byte[] body = ObjectJson.body(message.id(), message.envelope().sender(), structure);
            batcher.add(new Pending(message, structure.prefix(), body, outcome));
        };
    }

    private CompletableFuture<?> store(Location location, List<Pending> batch) {
        Log log = partitions.all().get(location.partition()).log();
        return repeats.firstArguments(
                        location, batch.stream().map(Pending::message).toList())
                .thenCompose(arguments -> log.write(STORE, withMessages(arguments, batch)))
                .whenComplete((result, failure) -> {
                    for (int i = 0; i < batch.size(); i++) {
                        Pending pending = batch.get(i);
                        pending.outcome.accept(
                                failure == null
                                        ? outcomeOf(
                                                pending.message,
                                                result.reply().get(i).text())
                                        : Outcome.failed(failure));
                    }
                });
    }

    private List<Object> withMessages(List<Object> arguments, List<Pending> batch) {
        List<String> targets = batch.stream()
                .map(pending -> pending.message.envelope().target())
                .distinct()
                .toList();
        arguments.addAll(List.of(Json.bytes(Notice.ofMail(targets)), caps));
        for (Pending pending : batch) {
            Envelope envelope = pending.message.envelope();
            arguments.addAll(Repeats.fieldsOf(pending.message));
            arguments.addAll(List.of(envelope.target(), envelope.rights().admin(), pending.prefix, pending.body));
        }
        return arguments;
    }

    private Outcome outcomeOf(PeerMessage message, String result) {
        return switch (result) {
            case "stored" -> new Outcome.Delivered(message.id());
            case "ignored" -> {
                drops.record(Outcome.IGNORED, message.id());
                yield new Outcome.Delivered(message.id());
            }
            case "absent" -> new Outcome.NotHere();
            case "full inbox", "full share", "full sent", "full total" ->
                MailCaps.inboxFull(result, message.envelope().target());
            default -> Repeats.outcomeOf(result);
        };
    }
}
