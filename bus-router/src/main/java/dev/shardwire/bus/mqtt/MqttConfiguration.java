package dev.shardwire.bus.mqtt;

import dev.shardwire.bus.mqtt.client.Client;
import dev.shardwire.bus.mqtt.client.Context;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.OutgoingEncoder;
import dev.shardwire.bus.mqtt.session.SessionStores;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Limits;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class MqttConfiguration {
    @Bean
    SessionStores sessionStores(
            Partitions partitions,
            Replicas replicas,
            StateLoop loop,
            MqttSettings settings,
            Drops drops,
            MeterRegistry meters) {
        return new SessionStores(
                partitions, replicas, loop, settings.maxStoredSize().toBytes(), drops, meters);
    }

    @Bean
    Context.Shared mqttClients(
            StateLoop loop, OutgoingEncoder encoder, Replicas replicas, Limits limits, Drops drops, Refusals refusals) {
        Client.expectDrops(drops);
        return new Context.Shared(
                loop,
                encoder,
                replicas.relays(),
                limits,
                drops,
                failure -> Futures.causeOf(failure) instanceof MqttRefusal own
                        ? own
                        : MqttRefusal.of(refusals.of(failure)));
    }
}
