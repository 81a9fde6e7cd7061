package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.structure.Structure;
import org.jspecify.annotations.Nullable;

/**
 * A JSON peer's request to send or to call, with its names checked. Only the gateway that it leaves from measures it.
 *
 * @param replaces the slot of a transient message
 */
public record SendRequest(
        Envelope envelope,
        Structure structure,
        boolean isTransient,
        @Nullable String replaces) {
    public SendRequest(Envelope envelope, Structure structure) {
        this(envelope, structure, false, null);
    }

    public SendRequest with(Rights rights) {
        return new SendRequest(envelope.sentAs(envelope.sequence(), rights), structure, isTransient, replaces);
    }
}
