/** Hands log entries to subscribers, live or by replay. */
@NullMarked
package dev.shardwire.bus.delivery;

import org.jspecify.annotations.NullMarked;
