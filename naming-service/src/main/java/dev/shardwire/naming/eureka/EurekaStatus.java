package dev.shardwire.naming.eureka;

import dev.shardwire.naming.protocol.Status;
import java.util.Optional;
import java.util.stream.Stream;

/** In alphabetical order, which is that of {@code apps__hashcode}. */
enum EurekaStatus {
    DOWN,
    OUT_OF_SERVICE,
    STARTING,
    UNKNOWN,
    UP;

    static Optional<EurekaStatus> parse(String text) {
        return Stream.of(values())
                .filter(status -> status.name().equalsIgnoreCase(text.strip()))
                .findAny();
    }

    Status toNative() {
        return this == UP ? Status.UP : Status.DRAINING;
    }

    /** An instance's own word that it cannot serve says more than an override. */
    EurekaStatus shown(boolean drained) {
        return drained && this != DOWN && this != STARTING ? OUT_OF_SERVICE : this;
    }
}
