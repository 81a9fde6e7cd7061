package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import org.jspecify.annotations.Nullable;

/**
 * What a sender's token and roles allow it.
 *
 * @param admin whether it has the scope {@code peer:admin}, which spares it a player's quotas
 * @param throttle its claim, in bytes a second or 0 for no limit
 * @param busId of a group that it may reach by its role alone. By now the path may name another bus
 */
public record Rights(
        boolean admin, @Nullable Long throttle, @Nullable String busId) {
    public static final Rights PLAYER = new Rights(false, null, null);

    public Rights inGroup(String id) {
        return new Rights(admin, throttle, id);
    }

    public Rate rateOr(Rate standard) {
        return throttle == null ? standard : Rate.of(throttle);
    }

    /** How the router is to find the group that the sender named by this path. */
    public String busOr(String path) {
        return busId == null ? path : busId;
    }

    boolean isPacedInGroups() {
        return !admin && throttle == null;
    }
}
