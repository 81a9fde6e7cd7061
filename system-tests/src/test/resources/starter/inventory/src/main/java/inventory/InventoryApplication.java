package inventory;

import dev.shardwire.cloud.StatusOverrideEvent;
import dev.shardwire.wire.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import java.io.File;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.loadbalancer.LoadBalancerInterceptor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

@SpringBootApplication
public class InventoryApplication {
    public static void main(String[] args) {
        SpringApplication.run(InventoryApplication.class, args);
    }
}

{{docs: class Audit}}

@RestController
class Admissions {
    private volatile boolean drained;

    @EventListener
    void onOverride(StatusOverrideEvent event) {
        drained = event.isDrained();
    }

    @GetMapping("/drained")
    boolean drained() {
        return drained;
    }
}

@RestController
record Inventory(ConfigurableApplicationContext context, DiscoveryClient blocking, ReactiveDiscoveryClient reactive) {
    @GetMapping("/stock")
    String stock(HttpServletRequest request) {
        return request.getLocalAddr() + ":" + request.getLocalPort();
    }

    @PostMapping("/reservations")
    String reserve() throws InterruptedException {
        Thread.sleep(20);
        return "reserved";
    }

    @PutMapping("/readiness/{state}")
    void readiness(@PathVariable ReadinessState state) {
        AvailabilityChangeEvent.publish(context, state);
    }

    @PutMapping("/liveness/{state}")
    void liveness(@PathVariable LivenessState state) {
        AvailabilityChangeEvent.publish(context, state);
    }

    /** Stops the context, and starts it again once this file exists. */
    @PostMapping("/stop")
    void stop(@RequestParam String until) {
        Thread restart = new Thread(() -> {
            context.stop();
            while (!new File(until).exists()) {
                LockSupport.parkNanos(20_000_000);
            }
            context.start();
        });
        restart.setDaemon(false);
        restart.start();
    }

    @GetMapping("/lookup/{service}")
    String lookUp(@PathVariable String service) {
        return outcome(() -> blocking.getInstances(service).size()) + " and "
                + outcome(() -> reactive.getInstances(service).count().block());
    }

    private static String outcome(Supplier<Object> lookup) {
        try {
            return lookup.get().toString();
        } catch (Refusal refusal) {
            return refusal.code();
        }
    }
}
