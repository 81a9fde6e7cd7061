/** MQTT's packets, read and written on a network loop. */
@NullMarked
package dev.shardwire.bus.mqtt.packet;

import org.jspecify.annotations.NullMarked;
