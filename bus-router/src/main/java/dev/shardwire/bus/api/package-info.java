/** REST and WebSocket. */
@NullMarked
package dev.shardwire.bus.api;

import org.jspecify.annotations.NullMarked;
