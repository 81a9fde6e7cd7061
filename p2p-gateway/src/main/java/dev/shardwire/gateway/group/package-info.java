/** Groups: messages to and from the bus router. */
@NullMarked
package dev.shardwire.gateway.group;

import org.jspecify.annotations.NullMarked;
