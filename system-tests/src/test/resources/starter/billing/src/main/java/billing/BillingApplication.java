package billing;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.loadbalancer.LoadBalancerInterceptor;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

@SpringBootApplication
public class BillingApplication {
    public static void main(String[] args) {
        SpringApplication.run(BillingApplication.class, args);
    }
}

@RestController
record Billing(DiscoveryClient discovery, LoadBalancerInterceptor loadBalancer) {
    @GetMapping("/bill")
    String bill() {
        RestClient client = RestClient.builder().requestInterceptor(loadBalancer).build();
        return "billed " + client.get().uri("lb://INVENTORY/stock").retrieve().body(String.class);
    }

    @GetMapping("/known/{service}")
    int known(@PathVariable String service) {
        return discovery.getInstances(service).size();
    }
}
