/** The registry as Redis keeps it. */
@NullMarked
package dev.shardwire.naming.redis;

import org.jspecify.annotations.NullMarked;
