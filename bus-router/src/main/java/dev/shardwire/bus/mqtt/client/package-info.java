/** What a client that has logged in publishes and gets. On the state loop. */
@NullMarked
package dev.shardwire.bus.mqtt.client;

import org.jspecify.annotations.NullMarked;
