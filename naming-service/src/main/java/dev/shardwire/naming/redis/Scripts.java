package dev.shardwire.naming.redis;

import dev.shardwire.server.redis.Script;

final class Scripts {
    private static final String STATE = "naming/redis/state.lua";

    static final Script COMMIT = Script.writing(STATE, "naming/redis/commit.lua");
    static final Script COMMIT_EVEN_IF_FULL = Script.freeing(STATE, "naming/redis/commit.lua");
    static final Script PAGE = Script.reading(STATE, "naming/redis/page.lua");
    static final Script LAUNCH = Script.freeing(STATE, "naming/redis/launch.lua");

    private Scripts() {}
}
