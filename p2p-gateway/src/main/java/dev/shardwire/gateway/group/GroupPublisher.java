package dev.shardwire.gateway.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Parcel;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/** Delivers to groups. A message counts as delivered once it is in the router's log. */
@Component
public final class GroupPublisher implements Destination {
    private final BusClient router;

    GroupPublisher(BusClient router) {
        this.router = router;
    }

    @Override
    public void deliver(Parcel parcel, Consumer<Outcome> outcome) {
        Envelope envelope = parcel.envelope();
        Structure structure;
        try {
            structure = parcel.contents().structure();
        } catch (Refusal refusal) {
            outcome.accept(new Outcome.Failed(refusal));
            return;
        }
        var payload = new GroupMessage.Payload(
                structure.prefix(), structure.data(), envelope.sender(), parcel.id(), envelope.priority());
        String key = envelope.scopedKey();
        router.publish(Publication.of(envelope.target(), Groups.TOPIC, RawJson.of(payload))
                        .within(envelope.target())
                        .withKey(key == null ? null : digest(key)))
                .whenComplete((id, failure) -> outcome.accept(
                        failure == null ? new Outcome.Delivered(parcel.id()) : failureOf(envelope, failure)));
    }

    /** The router's own words for a missing bus name a field and a call that the gateway does not have. */
    private static Outcome failureOf(Envelope envelope, Throwable failure) {
        Outcome.Failed failed = Outcome.failed(failure);
        return failed.refusal().status() != 404
                ? failed
                : new Outcome.Failed(Refusal.notFound("'target' names no bus: " + Refusal.quote(envelope.target())
                        + ". Create it on the bus router, with POST /v1/buses."));
    }

    /** To the router all peers are one sender, and a peer's id and key together may be too long for it. */
    private static String digest(String scopedKey) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(scopedKey.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256", e);
        }
    }
}
