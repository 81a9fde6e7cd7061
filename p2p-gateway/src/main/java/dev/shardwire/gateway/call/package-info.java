/** Calls from a peer to a peer, or to the servers of a bus. */
@NullMarked
package dev.shardwire.gateway.call;

import org.jspecify.annotations.NullMarked;
