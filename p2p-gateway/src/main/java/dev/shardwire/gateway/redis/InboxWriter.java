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
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.json.Json;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** Delivers to hosted peers. Concurrent messages share one call to Redis. */
@Component
public final class InboxWriter implements Destination {
    private static final Script STORE = Script.writing(Repeats.withOnce(
            "gateway/redis/position.lua",
            "gateway/redis/tally.lua",
            "gateway/redis/mail.lua",
            "gateway/redis/store.lua"));
    private static final int BATCH_MESSAGES = 256;
    private static final int BATCH_BYTES = 1 << 20;

    private record Pending(PeerMessage message, String prefix, byte[] body, Consumer<Outcome> outcome) {}

    private final Log log;
    private final Drops drops;
    private final Repeats repeats;
    private final String caps;
    private final Batcher<Pending> batcher;

    InboxWriter(Log log, StateLoop loop, Drops drops, Repeats repeats, GatewaySettings settings) {
        this.log = log;
        this.drops = drops;
        this.repeats = repeats;
        caps = MailCaps.argument(settings.inbox());
        batcher = new Batcher<>(loop, BATCH_MESSAGES, BATCH_BYTES, pending -> pending.body.length, this::store);
    }

    @Override
    public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
        Structure structure = message.contents().structure();
        byte[] body = ObjectJson.body(message.id(), message.envelope().sender(), structure);
        batcher.add(new Pending(message, structure.prefix(), body, outcome));
    }

    private CompletableFuture<?> store(List<Pending> batch) {
        List<String> targets = batch.stream()
                .map(pending -> pending.message.envelope().target())
                .distinct()
                .toList();
        List<Object> arguments = repeats.firstArguments();
        arguments.addAll(List.of(Json.bytes(new Notice(null, null, targets)), caps));
        for (Pending pending : batch) {
            Envelope envelope = pending.message.envelope();
            arguments.addAll(Repeats.fieldsOf(pending.message));
            arguments.addAll(List.of(envelope.target(), envelope.fromAdmin(), pending.prefix, pending.body));
        }
        return log.write(STORE, arguments).whenComplete((result, failure) -> {
            for (int i = 0; i < batch.size(); i++) {
                Pending pending = batch.get(i);
                pending.outcome.accept(
                        failure == null
                                ? outcomeOf(
                                        pending.message, result.reply().get(i).text())
                                : Outcome.failed(failure));
            }
        });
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
