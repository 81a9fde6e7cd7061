package dev.shardwire.cloud;

import dev.shardwire.wire.Refusal;
import java.util.List;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;

/** Lists the instances that are {@code up}, from memory. It throws a {@link Refusal} when it cannot know of any. */
record ShardwireDiscoveryClient(Directory directory) implements DiscoveryClient {
    @Override
    public String description() {
        return "Shardwire";
    }

    @Override
    public List<ServiceInstance> getInstances(String serviceId) {
        return directory.instances(serviceId).await();
    }

    @Override
    public List<String> getServices() {
        return directory.services().await();
    }

    @Override
    public int getOrder() {
        return Directory.ORDER;
    }
}
