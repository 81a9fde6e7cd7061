package dev.shardwire.gateway.api;

import dev.shardwire.wire.Refusal;

final class Paging {
    private static final int MAX_LIMIT = 10_000;

    private Paging() {}

    static int limit(int limit) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw Refusal.badRequest("'limit' must be from 1 to " + MAX_LIMIT + ", not " + limit + ".");
        }
        return limit;
    }
}
