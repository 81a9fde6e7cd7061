package dev.shardwire.naming.registry;

/** What the registry takes at most. Replicas that write at the same instant may overshoot by one batch each. */
public record Capacity(int maxEntries, long maxBytes) {}
