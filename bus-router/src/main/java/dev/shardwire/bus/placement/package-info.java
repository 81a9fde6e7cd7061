/** Which partition a bus is in, and which one a new world goes to. */
@NullMarked
package dev.shardwire.bus.placement;

import org.jspecify.annotations.NullMarked;
