/** The server's side of the socket conventions: refs, order, flow control and token renewal. */
@NullMarked
package dev.shardwire.server.web.socket;

import org.jspecify.annotations.NullMarked;
