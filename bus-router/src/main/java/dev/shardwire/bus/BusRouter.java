package dev.shardwire.bus;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
public class BusRouter {
    public static void main(String[] args) {
        SpringApplication.run(BusRouter.class, args);
    }
}
