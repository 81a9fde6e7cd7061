package dev.shardwire.bench.ours;

import dev.shardwire.bench.measure.Servers;
import java.util.Map;

/** A running Redis. It is always made of processes, never of the tests' container: its CPU is part of our figures. */
public interface RedisServers extends Servers {
    /** The Spring properties that point a service at it. */
    Map<String, String> settings();
}
