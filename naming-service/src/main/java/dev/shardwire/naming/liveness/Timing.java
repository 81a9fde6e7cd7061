package dev.shardwire.naming.liveness;

/**
 * How long things are waited for.
 *
 * @param replicaSilenceMs after which a replica counts as dead, and its sessions' grace begins
 */
public record Timing(long graceMs, long replicaSilenceMs, long tombstoneAgeMs) {}
