/** WebSockets with bounded queues, for both ends of a connection. */
@NullMarked
package dev.shardwire.wire.socket;

import org.jspecify.annotations.NullMarked;
