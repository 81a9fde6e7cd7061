/** How soon a client learns of a change, beside Eureka. */
@NullMarked
package dev.shardwire.bench.eureka;

import org.jspecify.annotations.NullMarked;
