package dev.shardwire.gateway.redis;

import dev.shardwire.server.redis.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Redis says of a peer, hosted or not, that matters before it may act.
 *
 * @param roles by the ids of the groups' buses
 * @param ignoresAny whether it is hosted with an ignore list
 */
public record Standing(@Nullable Ban ban, Map<String, Role> roles, boolean ignoresAny) {
    public static final Standing NONE = new Standing(null, Map.of(), false);

    /** @param replies of each partition that may hold the peer; the first counts most */
    static Standing read(String peer, List<Reply> replies) {
        Ban ban = null;
        Map<String, Role> roles = new HashMap<>();
        boolean ignoresAny = false;
        for (Reply reply : replies) {
            if (ban == null && !reply.get(0).get(0).isNil()) {
                ban = Ban.read(peer, reply.get(0));
            }
            Role.collect(reply.get(1), roles);
            ignoresAny |= reply.get(2).number() > 0;
        }
        return new Standing(ban, Map.copyOf(roles), ignoresAny);
    }
}
