package dev.shardwire.cloud;

import dev.shardwire.wire.Refusal;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import reactor.core.publisher.Flux;

/** Lists the instances that are {@code up}, from memory. It fails with a {@link Refusal} when it cannot know of any. */
record ShardwireReactiveDiscoveryClient(Directory directory) implements ReactiveDiscoveryClient {
    @Override
    public String description() {
        return "Shardwire";
    }

    @Override
    public Flux<ServiceInstance> getInstances(String serviceId) {
        return directory.instances(serviceId).mono().flatMapIterable(instances -> instances);
    }

    @Override
    public Flux<String> getServices() {
        return directory.services().mono().flatMapIterable(services -> services);
    }

    @Override
    public int getOrder() {
        return Directory.ORDER;
    }
}
