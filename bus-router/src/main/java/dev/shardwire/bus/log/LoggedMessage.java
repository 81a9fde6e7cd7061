package dev.shardwire.bus.log;

import dev.shardwire.bus.routing.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * Something to hand to subscribers.
 *
 * @param data one JSON value, as it was sent. The arrivals of one message share the array, and are logged without it
 * @param publishedAs the id of the simulated message that this is an arrival of; otherwise its position is its id
 */
public record LoggedMessage(
        Envelope envelope, byte[] data, @Nullable String publishedAs) {}
