/** The rules that take a message from its sender's queue to one outcome. Plain Java, on one thread. */
@NullMarked
package dev.shardwire.gateway.delivery;

import org.jspecify.annotations.NullMarked;
