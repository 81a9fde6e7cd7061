package dev.shardwire.gateway.redis;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Script;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The arguments and the verdicts of {@code once.lua}, which tells a repeat from a first attempt. */
@Component
final class Repeats {
    private static final String DELIVERED = "delivered ";

    private static final Script PEEK = Script.reading(withOnce("gateway/redis/peek.lua"));

    /** @param verdicts by message id */
    private record Elsewhere(Map<String, Long> used, Map<String, String> verdicts) {}

    private final Partitions partitions;
    private final Usage usage;
    private final List<Object> caps;

    Repeats(Partitions partitions, Usage usage, GatewaySettings settings) {
        this.partitions = partitions;
        this.usage = usage;
        caps = List.of(settings.maxKeys(), settings.maxTotalKeys(), settings.maxStreams());
    }

    /** The files of a script that uses {@code once.lua}. */
    static String[] withOnce(String... files) {
        return Stream.concat(Stream.of(Script.QUOTA, Script.STREAMS, "gateway/redis/once.lua"), Stream.of(files))
                .toArray(String[]::new);
    }

    /** For a script that lets no message pass: a list to add its own arguments to. */
    List<Object> firstArguments() {
        return argumentsWith("");
    }

    /**
     * The same for a script that judges these messages, which must know what the other partitions hold. The earlier ones
     * take no more records for this location, so their answer cannot be out of date.
     */
    CompletableFuture<List<Object>> firstArguments(Location location, List<PeerMessage> messages) {
        if (partitions.count() == 1) {
            return CompletableFuture.completedFuture(firstArguments());
        }
        Set<String> senders =
                messages.stream().map(message -> message.envelope().sender()).collect(Collectors.toSet());
        return repeatsIn(location.earlier(), messages).thenApply(verdicts -> {
            Map<String, Long> used = usage.elsewhere(partitions.all().get(location.partition()), senders);
            return argumentsWith(Json.bytes(new Elsewhere(used, verdicts)));
        });
    }

    /** The verdicts on those messages that one of these partitions knows as repeats, by id. */
    CompletableFuture<Map<String, String>> repeatsIn(List<Integer> asked, List<PeerMessage> messages) {
        List<PeerMessage> repeatable = messages.stream()
                .filter(message -> message.envelope().mayBeRepeated())
                .toList();
        if (asked.isEmpty() || repeatable.isEmpty()) {
            return CompletableFuture.completedFuture(Map.of());
        }
        List<Object> arguments = firstArguments();
        repeatable.forEach(message -> arguments.addAll(fieldsOf(message)));
        Map<String, String> verdicts = new HashMap<>();
        return CompletableFuture.allOf(asked.stream()
                        .map(number -> partitions.all().get(number).store().run(PEEK, arguments))
                        .map(peek -> peek.thenAccept(result -> addRepeats(repeatable, result.reply(), verdicts)))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> verdicts);
    }

    private static void addRepeats(List<PeerMessage> messages, Reply reply, Map<String, String> verdicts) {
        for (int i = 0; i < messages.size(); i++) {
            if (!reply.get(i).isNil() && isRepeat(reply.get(i).text())) {
                verdicts.put(messages.get(i).id(), reply.get(i).text());
            }
        }
    }

    private List<Object> argumentsWith(Object elsewhere) {
        List<Object> arguments = new ArrayList<>(caps);
        arguments.add(elsewhere);
        return arguments;
    }

    static List<Object> fieldsOf(PeerMessage message) {
        Envelope envelope = message.envelope();
        Sequence sequence = envelope.sequence();
        return List.of(
                envelope.sender(),
                envelope.stream().name(),
                message.stamp().acceptedMicros(),
                message.stamp().currentAtMicros(),
                sequence == null ? "" : sequence.session(),
                sequence == null ? 0 : sequence.seq(),
                sequence == null ? 0 : sequence.after(),
                requireNonNullElse(envelope.scopedKey(), ""),
                message.id());
    }

    /** Whether the verdict tells of an earlier attempt. */
    private static boolean isRepeat(String verdict) {
        return verdict.startsWith(DELIVERED) || verdict.startsWith("writing");
    }

    static Outcome outcomeOf(String verdict) {
        if (verdict.startsWith(DELIVERED)) {
            return new Outcome.Delivered(verdict.substring(DELIVERED.length()));
        }
        return switch (verdict) {
            case "overtaken" -> Outcome.OVERTAKEN;
            case Outcome.OUT_OF_SEQUENCE -> Outcome.outOfSequence();
            case "too-many-keys" ->
                new Outcome.Failed(Refusal.tooMany("This sender has used its share of the keys of these 5 minutes"
                        + " (shardwire.gateway.max-keys, max-total-keys). Send later, or with a 'seq' and no 'key'."));
            case "too-many" ->
                new Outcome.Failed(
                        Refusal.tooMany("This sender has used its share of the new streams of these 5 minutes"
                                + " (shardwire.gateway.max-streams). Send to this target later."));
            default ->
                new Outcome.Failed(new Refusal(
                        503,
                        Outcome.LINK_LOST,
                        "An earlier attempt at this message is being written, or was cut off and may have arrived. If"
                                + " this lasts, only the target can tell; a new 'key' or 'seq' may deliver it twice."));
        };
    }
}
