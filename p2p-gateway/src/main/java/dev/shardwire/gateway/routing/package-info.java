/** Finds targets, and the gateway that a message leaves from. */
@NullMarked
package dev.shardwire.gateway.routing;

import org.jspecify.annotations.NullMarked;
