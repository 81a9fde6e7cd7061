/** Which work queues exist, and which messages they collect. Their jobs stay in Redis. */
@NullMarked
package dev.shardwire.bus.queue;

import org.jspecify.annotations.NullMarked;
