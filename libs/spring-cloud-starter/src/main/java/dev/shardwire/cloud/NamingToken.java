package dev.shardwire.cloud;

import org.jspecify.annotations.Nullable;

/** Declare a bean of this type for a token that is renewed while the application runs. */
@FunctionalInterface
public interface NamingToken {
    /** The token to present now, or null for none. It is asked for about once a second, and must not block. */
    @Nullable
    String current();
}
