/** Layer 0: interfaces, priorities, the throttle and the binary frame. */
@NullMarked
package dev.shardwire.gateway.communication;

import org.jspecify.annotations.NullMarked;
