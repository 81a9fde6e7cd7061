/** The three socket endpoints: objects, packets, and links from other gateways. */
@NullMarked
package dev.shardwire.gateway.socket;

import org.jspecify.annotations.NullMarked;
