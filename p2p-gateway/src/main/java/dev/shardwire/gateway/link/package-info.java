/** The sockets between gateways, on which one asks another to deliver or to send. */
@NullMarked
package dev.shardwire.gateway.link;

import org.jspecify.annotations.NullMarked;
