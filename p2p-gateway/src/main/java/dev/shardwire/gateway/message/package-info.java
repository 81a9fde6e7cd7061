/** Layer 2: serialized values, their ids, and cutting them into pieces. */
@NullMarked
package dev.shardwire.gateway.message;

import org.jspecify.annotations.NullMarked;
