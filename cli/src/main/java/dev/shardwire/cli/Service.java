package dev.shardwire.cli;

/** The three services, and the variables that say where they are. */
enum Service {
    NAMING("the naming service", 8081),
    BUS("the bus router", 8082),
    GATEWAY("the gateway", 8083);

    final String title;
    final int defaultPort;

    Service(String title, int defaultPort) {
        this.title = title;
        this.defaultPort = defaultPort;
    }

    String urlsVariable() {
        return "SHARDWIRE_" + name() + "_URLS";
    }

    /** The one that moves the service's port in {@code ./dev up} and compose. */
    String portVariable() {
        return name() + "_PORT";
    }
}
