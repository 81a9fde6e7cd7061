/** Eureka's REST API, as an adapter over the registry. */
@NullMarked
package dev.shardwire.naming.eureka;

import org.jspecify.annotations.NullMarked;
