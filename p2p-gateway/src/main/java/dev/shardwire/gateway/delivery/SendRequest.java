package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.structure.Structure;

/** A JSON peer's request to send, checked and allowed. Only the gateway that it leaves from measures it. */
public record SendRequest(Envelope envelope, Structure structure) {}
