/** Buses, their trees, and the rules for changing them. */
@NullMarked
package dev.shardwire.bus.topology;

import org.jspecify.annotations.NullMarked;
