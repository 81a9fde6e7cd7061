package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.delivery.ThrottleMode;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether and where a peer is hosted.
 *
 * @param throttle null if it is not hosted
 * @param partition the one that it is in, or else would be made in
 * @param earlier those that its id had under earlier numbers of partitions
 * @param earlierUntilMillis until when they may hold records of messages to it, on Redis's clock
 */
public record Hosting(@Nullable ThrottleMode throttle, int partition, List<Integer> earlier, long earlierUntilMillis) {
    public boolean isHosted() {
        return throttle != null;
    }

    Location location(LongSupplier redisMicros) {
        boolean needsEarlier = !earlier.isEmpty() && redisMicros.getAsLong() / 1000 < earlierUntilMillis;
        return new Location(partition, needsEarlier ? earlier : List.of());
    }
}
