/** How MQTT's topics, payloads and properties read on a bus, and back. */
@NullMarked
package dev.shardwire.bus.mqtt.mapping;

import org.jspecify.annotations.NullMarked;
