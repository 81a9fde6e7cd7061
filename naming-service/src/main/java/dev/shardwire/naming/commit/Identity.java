package dev.shardwire.naming.commit;

import java.util.function.Supplier;

/**
 * This replica, as its beats announce it.
 *
 * @param name unique to this launch
 * @param url where others reach it; empty while its port is not known
 */
public record Identity(String name, Supplier<String> url) {}
