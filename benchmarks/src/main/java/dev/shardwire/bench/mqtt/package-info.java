/** Our router and Mosquitto as MQTT brokers, under one generator. */
@NullMarked
package dev.shardwire.bench.mqtt;

import org.jspecify.annotations.NullMarked;
