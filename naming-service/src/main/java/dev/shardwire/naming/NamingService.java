package dev.shardwire.naming;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
public class NamingService {
    public static void main(String[] args) {
        SpringApplication.run(NamingService.class, args);
    }
}
