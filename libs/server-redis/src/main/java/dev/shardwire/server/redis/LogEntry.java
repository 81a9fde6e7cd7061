package dev.shardwire.server.redis;

import dev.shardwire.wire.Epoch;

/**
 * One entry of the log.
 *
 * @param epoch the epoch in which it was appended
 * @param sequence its number; a new epoch counts on from the last entry that Redis still holds
 * @param millis when it was appended, by Redis's clock
 */
public record LogEntry(Epoch epoch, long sequence, long millis, byte[] payload) {}
