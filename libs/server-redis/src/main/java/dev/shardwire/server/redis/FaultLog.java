package dev.shardwire.server.redis;

import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a fault of one Redis when the first partition meets it and when the last is rid of it, however many that Redis
 * has. Use it on the state loop.
 */
final class FaultLog {
    // Operators know all that is logged about Redis under one name.
    private static final Logger log = LoggerFactory.getLogger(Store.class);

    /** @param code of Redis's error reply; empty if it gave none */
    private record Outage(String address, String code) {}

    private final Map<Integer, Outage> outages = new HashMap<>();
    private final Map<Integer, String> fullAddresses = new HashMap<>();
    private boolean hasLoggedChannels;

    void outageBegan(int partition, String address, Throwable cause) {
        var outage = new Outage(address, Outages.errorCode(cause));
        // What does not pass by itself is logged even in the middle of an outage.
        if (outages.containsKey(partition) && !Outages.needsAnOperator(cause)) {
            return;
        }
        if (!outages.containsValue(outage)) {
            log.warn("Redis at {} is not available; waiting for it: {}", address, Outages.explain(cause, partition));
        }
        outages.put(partition, outage);
    }

    /** @param address where the partition is now */
    void outageEnded(int partition, String address) {
        Outage outage = outages.remove(partition);
        if (outage == null || outages.containsValue(outage)) {
            return;
        }
        if (outage.address().equals(address)) {
            log.info("Redis at {} is available again", address);
        } else {
            log.info("What Redis at {} had is available again, at {}", outage.address(), address);
        }
    }

    /** Any other failure of theirs passes, or is a part of an outage. */
    void channelsFailed(Throwable cause) {
        if (Outages.needsAnOperator(cause) && !hasLoggedChannels) {
            hasLoggedChannels = true;
            log.warn(
                    "Redis refuses pub/sub, so calls are refused and transient messages stay on their replica."
                            + " Grant &shardwire:* and +@pubsub to this Redis user: {}",
                    Outages.reason(cause));
        }
    }

    void becameFull(int partition, String address) {
        if (!fullAddresses.containsValue(address)) {
            log.warn("Redis at {} is full; refusing writes until it has room. Raise its maxmemory", address);
        }
        fullAddresses.put(partition, address);
    }

    void hasRoomAgain(int partition) {
        String address = fullAddresses.remove(partition);
        if (!fullAddresses.containsValue(address)) {
            log.info("Redis at {} has room again", address);
        }
    }
}
