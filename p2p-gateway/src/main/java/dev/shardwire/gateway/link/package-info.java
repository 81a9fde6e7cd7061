/** The sockets on which this gateway asks others to deliver and to send. */
@NullMarked
package dev.shardwire.gateway.link;

import org.jspecify.annotations.NullMarked;
