package dev.shardwire.cloud;

import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.composite.reactive.ReactiveCompositeDiscoveryClient;
import org.springframework.cloud.loadbalancer.core.ServiceInstanceListSupplier;
import org.springframework.cloud.loadbalancer.support.LoadBalancerClientFactory;
import org.springframework.cloud.loadbalancer.support.LoadBalancerEnvironmentPropertyUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.type.AnnotatedTypeMetadata;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Asks the discovery clients on every call. Unlike Spring's supplier, it does not turn a failure into an empty list. */
record LiveInstances(String service, Mono<List<ServiceInstance>> lookup) implements ServiceInstanceListSupplier {
    /** @param context the one that the load balancer makes for a service */
    static LiveInstances of(ApplicationContext context) {
        String service = context.getEnvironment().getRequiredProperty(LoadBalancerClientFactory.PROPERTY_NAME);
        ReactiveCompositeDiscoveryClient reactive =
                context.getBeanProvider(ReactiveCompositeDiscoveryClient.class).getIfAvailable();
        if (reactive != null) {
            return new LiveInstances(
                    service, Flux.defer(() -> reactive.getInstances(service)).collectList());
        }
        // Without WebFlux, Spring joins only the blocking clients.
        DiscoveryClient blocking = context.getBean(DiscoveryClient.class);
        return new LiveInstances(
                service,
                Mono.fromSupplier(() -> blocking.getInstances(service)).subscribeOn(Schedulers.boundedElastic()));
    }

    @Override
    public String getServiceId() {
        return service;
    }

    @Override
    public Flux<List<ServiceInstance>> get() {
        return lookup.flux();
    }

    /** Part of the context that the load balancer makes for each service. */
    static class PerService {
        @Bean
        @Fallback
        @ConditionalOnMissingBean
        @Conditional(NoOtherConfigurationChosen.class)
        ServiceInstanceListSupplier shardwireInstances(ApplicationContext context) {
            return of(context);
        }
    }

    static class NoOtherConfigurationChosen implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return LoadBalancerEnvironmentPropertyUtils.equalToOrMissingForClientOrDefault(
                    context.getEnvironment(), "configurations", "default");
        }
    }
}
