/** Simulated data: messages that take time on buses of limited bandwidth. */
@NullMarked
package dev.shardwire.bus.simulation;

import org.jspecify.annotations.NullMarked;
