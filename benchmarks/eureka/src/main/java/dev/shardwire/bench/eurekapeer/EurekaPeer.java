package dev.shardwire.bench.eurekapeer;

import static java.util.stream.Collectors.joining;

import com.netflix.discovery.shared.transport.jersey3.Jersey3TransportClientFactories;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.netflix.eureka.server.EnableEurekaServer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;

/** By its profile, a Eureka server or a client that prints its local view whenever that changes. */
@SpringBootApplication
public class EurekaPeer {
    public static void main(String[] arguments) {
        SpringApplication.run(EurekaPeer.class, arguments);
    }

    @Configuration
    @Profile("server")
    @EnableEurekaServer
    static class Server {}

    /** With the server's libraries present, Spring Cloud expects the server to declare this. */
    @Bean
    @Profile("watcher")
    Jersey3TransportClientFactories transport() {
        return Jersey3TransportClientFactories.getInstance();
    }

    @Bean
    @Profile("watcher")
    ApplicationRunner watcher(DiscoveryClient client) {
        return arguments -> {
            String printed = null;
            while (true) {
                String view = client.getInstances("zone").stream()
                        .map(ServiceInstance::getInstanceId)
                        .sorted()
                        .collect(joining(" ", "sees: ", ""));
                if (!view.equals(printed)) {
                    System.out.println(view);
                    printed = view;
                }
                Thread.sleep(100);
            }
        };
    }
}
