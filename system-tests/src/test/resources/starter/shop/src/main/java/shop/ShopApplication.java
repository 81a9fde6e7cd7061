package shop;

import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.cloud.client.loadbalancer.reactive.LoadBalancedExchangeFilterFunction;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

@SpringBootApplication
public class ShopApplication {
    public static void main(String[] args) {
        SpringApplication.run(ShopApplication.class, args);
    }

    @Bean
    @LoadBalanced
    WebClient.Builder loadBalanced() {
        return WebClient.builder();
    }
}

{{docs: class Shop}}

@RestController
class Probes {
    private final AtomicInteger heartbeats = new AtomicInteger();
    private final ReactiveDiscoveryClient discovery;
    private final WebClient client;

    Probes(ReactiveDiscoveryClient discovery, WebClient.Builder loadBalanced) {
        this.discovery = discovery;
        client = loadBalanced.build();
    }

    @PostMapping("/order")
    Mono<String> order() {
        return client.post().uri("lb://inventory/reservations").retrieve().bodyToMono(String.class);
    }

    @GetMapping("/checkout")
    Mono<String> checkout() {
        return client.get().uri("lb://billing/bill").retrieve().bodyToMono(String.class);
    }

    @GetMapping("/known")
    Mono<Long> known() {
        return discovery.getInstances("inventory").count();
    }

    @GetMapping("/heartbeats")
    int heartbeats() {
        return heartbeats.get();
    }

    @EventListener(HeartbeatEvent.class)
    void onHeartbeat() {
        heartbeats.incrementAndGet();
    }
}
