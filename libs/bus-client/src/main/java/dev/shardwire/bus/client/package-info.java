/** A client of the bus router whose publishes and subscriptions outlive any one router. */
@NullMarked
package dev.shardwire.bus.client;

import org.jspecify.annotations.NullMarked;
