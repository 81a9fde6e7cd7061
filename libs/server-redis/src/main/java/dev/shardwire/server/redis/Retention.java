package dev.shardwire.server.redis;

import java.time.Duration;

/** How much Redis keeps of the logs of all partitions together. Each entry counts as its payload and 64 bytes. */
public record Retention(Duration maxAge, long maxBytes) {}
