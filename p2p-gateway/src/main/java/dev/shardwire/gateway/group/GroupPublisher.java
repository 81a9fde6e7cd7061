package dev.shardwire.gateway.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.json.Json;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Delivers to groups. A message counts as delivered once it is in the router's log. */
@Component
public record GroupPublisher(BusClient router) implements Destination {

    @Override
    public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
        Envelope envelope = message.envelope();
        String key = envelope.scopedKey();
        router.publish(publicationOf(envelope, message.contents().structure(), message.id(), null)
                        .withKey(key == null ? null : digest(key))
                        .inStream(placeOf(message)))
                .whenComplete((id, failure) -> outcome.accept(
                        failure == null ? new Outcome.Delivered(message.id()) : failureOf(message, failure)));
    }

    /** To the router this gateway is one publisher, so a slot's name there includes its sender. */
    public CompletableFuture<?> publishTransient(Envelope envelope, Structure structure, @Nullable String replaces) {
        Publication publication = publicationOf(envelope, structure, null, replaces);
        return router.publish(
                        replaces == null
                                ? publication.asTransient()
                                : publication.replacing(
                                        digest(envelope.sender() + "\n" + envelope.target() + "\n" + replaces)))
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        Futures.hasCode(failure, "not-found")
                                ? Groups.noSuchBus("target", envelope.target())
                                : failure));
    }

    private static Publication publicationOf(
            Envelope envelope, Structure structure, @Nullable String id, @Nullable String replaces) {
        String bus = envelope.rights().busOr(envelope.target());
        var payload =
                new Payload(structure.prefix(), structure.data(), envelope.sender(), id, envelope.priority(), replaces);
        return Publication.of(bus, Groups.TOPIC, Json.raw(payload)).within(bus);
    }

    private static Publication.Stream placeOf(PeerMessage message) {
        Envelope envelope = message.envelope();
        Sequence sequence = envelope.sequence();
        return new Publication.Stream(
                envelope.sender(),
                digest(envelope.stream().name()),
                message.stamp().acceptedMicros(),
                message.stamp().currentAtMicros(),
                sequence == null ? null : sequence.session(),
                sequence == null ? null : sequence.seq(),
                sequence == null ? null : sequence.after());
    }

    /** The router's own words name fields and calls that the gateway does not have. */
    private static Outcome failureOf(PeerMessage message, Throwable failure) {
        Envelope envelope = message.envelope();
        Outcome.Failed failed = Outcome.failed(failure);
        return switch (failed.refusal().code()) {
            case "already-published" -> new Outcome.Delivered(message.id());
            case "overtaken" -> Outcome.OVERTAKEN;
            // The router also says this of a publish whose refusal was lost, once later ones have passed.
            case Outcome.OUT_OF_SEQUENCE -> envelope.sequence() == null ? Outcome.OVERTAKEN : Outcome.outOfSequence();
            case "not-found" -> new Outcome.Failed(Groups.noSuchBus("target", envelope.target()));
            default -> failed;
        };
    }

    /** A peer's id together with a key or a path may be too long for the router. */
    private static String digest(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }
}
