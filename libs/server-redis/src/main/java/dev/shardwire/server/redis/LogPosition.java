package dev.shardwire.server.redis;

import dev.shardwire.wire.Epoch;

/** A place in one history: just after the log entry with this number, or 0 before the first. */
public record LogPosition(Epoch epoch, long sequence) {}
