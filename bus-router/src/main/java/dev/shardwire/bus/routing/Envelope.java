package dev.shardwire.bus.routing;

import dev.shardwire.wire.BusPath;

/** All of a message but its data and id. Many messages share one, so it is stored and matched once. */
public record Envelope(String topic, BusPath sender, double size, Audience audience) {}
