/** The bus router beside NATS. */
@NullMarked
package dev.shardwire.bench.bus;

import org.jspecify.annotations.NullMarked;
