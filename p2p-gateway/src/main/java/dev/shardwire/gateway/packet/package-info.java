/** Layer 1: packets, and the bags that collect them. */
@NullMarked
package dev.shardwire.gateway.packet;

import org.jspecify.annotations.NullMarked;
