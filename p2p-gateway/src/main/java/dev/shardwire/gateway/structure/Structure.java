package dev.shardwire.gateway.structure;

import dev.shardwire.wire.json.RawJson;

/**
 * What one peer tells another.
 *
 * @param prefix says which handlers want it
 */
public record Structure(String prefix, RawJson data) {}
