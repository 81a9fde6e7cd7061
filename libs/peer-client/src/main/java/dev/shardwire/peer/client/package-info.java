/** Clients of the gateway: a peer that outlives any one gateway, and the calls of a server that manages peers. */
@NullMarked
package dev.shardwire.peer.client;

import org.jspecify.annotations.NullMarked;
