package dev.shardwire.gateway.redis;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shardwire.server.redis.Reply;
import java.util.Locale;
import java.util.Map;

/** What a server has made a peer in a group. */
public enum Role {
    MEMBER,
    /** It may not send to the group. */
    LISTENER;

    @JsonValue
    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** From a hash whose values are roles. */
    static void collect(Reply hash, Map<String, Role> roles) {
        hash.forEachField(
                (name, role) -> roles.putIfAbsent(name, valueOf(role.text().toUpperCase(Locale.ROOT))));
    }
}
