/** Layer 3: a value under a prefix, and the handlers that want it. */
@NullMarked
package dev.shardwire.gateway.structure;

import org.jspecify.annotations.NullMarked;
