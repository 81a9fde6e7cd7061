/** MQTT's door onto the buses: its listeners, and a connection from its first packet to its end. */
@NullMarked
package dev.shardwire.bus.mqtt;

import org.jspecify.annotations.NullMarked;
