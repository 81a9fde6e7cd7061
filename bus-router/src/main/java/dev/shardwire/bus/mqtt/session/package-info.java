/** MQTT sessions and wills in Redis. */
@NullMarked
package dev.shardwire.bus.mqtt.session;

import org.jspecify.annotations.NullMarked;
