package dev.shardwire.gateway;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
public class P2pGateway {
    public static void main(String[] args) {
        SpringApplication.run(P2pGateway.class, args);
    }
}
