/** Eureka, to measure beside. */
@NullMarked
package dev.shardwire.bench.eurekapeer;

import org.jspecify.annotations.NullMarked;
