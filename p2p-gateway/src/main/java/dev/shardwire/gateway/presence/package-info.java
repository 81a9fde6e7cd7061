/** Who is online and in which groups, and the sockets that follow that. */
@NullMarked
package dev.shardwire.gateway.presence;

import org.jspecify.annotations.NullMarked;
