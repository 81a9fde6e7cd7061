package dev.shardwire.server.redis;

import java.time.Duration;

/** How much of the log Redis keeps. Each entry counts as its payload and 64 bytes. */
public record Retention(Duration maxAge, long maxBytes) {}
