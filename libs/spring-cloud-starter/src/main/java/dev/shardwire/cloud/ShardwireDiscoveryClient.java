package dev.shardwire.cloud;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import reactor.core.publisher.Mono;

/** Lists the instances that are {@code up}, from memory. It throws a {@link Refusal} when it cannot know of any. */
final class ShardwireDiscoveryClient implements DiscoveryClient {
    private final Directory directory;

    ShardwireDiscoveryClient(Directory directory) {
        this.directory = directory;
    }

    @Override
    public String description() {
        return "Shardwire";
    }

    @Override
    public List<ServiceInstance> getInstances(String serviceId) {
        return await(directory.instances(serviceId));
    }

    @Override
    public List<String> getServices() {
        return await(directory.services());
    }

    @Override
    public int getOrder() {
        return Directory.ORDER;
    }

    /** {@link Mono#block} would refuse a Reactor thread even when the answer is already there. */
    private static <T> List<T> await(Mono<List<T>> lookup) {
        try {
            return requireNonNull(lookup.toFuture().join());
        } catch (CompletionException e) {
            throw e.getCause() instanceof Refusal refusal ? refusal : e;
        }
    }
}
