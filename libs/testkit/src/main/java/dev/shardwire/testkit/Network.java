package dev.shardwire.testkit;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** The services that find each other through one registry. */
final class Network {
    private final Set<Service> members = new CopyOnWriteArraySet<>();

    void add(Service service) {
        members.add(service);
    }

    /**
     * A gateway is healthy before it has reached the others, and may be up to 2 s from dialling again. Until then it
     * refuses logins and groups.
     */
    void awaitGatewaysConnected() {
        if (serving(Jar.NAMING).isEmpty()) {
            return;
        }
        for (Service gateway : serving(Jar.GATEWAY)) {
            awaitUp(gateway, "shardwire_gateway_naming_up");
            if (!serving(Jar.BUS).isEmpty()) {
                awaitUp(gateway, "shardwire_gateway_router_up");
            }
        }
    }

    private List<Service> serving(Jar jar) {
        return members.stream()
                .filter(service -> service.jar() == jar && service.isServing())
                .toList();
    }

    private static void awaitUp(Service gateway, String gauge) {
        Wait.until(
                () -> gauge + " of " + gateway + ":\n" + gateway.log(),
                Wait.PATIENCE,
                () -> gateway.metric(gauge) == 1);
    }
}
