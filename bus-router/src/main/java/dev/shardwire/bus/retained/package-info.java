/** Which topics have retained values, and which buses those reach. The values themselves stay in Redis. */
@NullMarked
package dev.shardwire.bus.retained;

import org.jspecify.annotations.NullMarked;
