/** Calls and transient messages, which pass between routers without being stored. */
@NullMarked
package dev.shardwire.bus.relay;

import org.jspecify.annotations.NullMarked;
