package dev.shardwire.bus;

import dev.shardwire.bus.delivery.RetainedRead;
import dev.shardwire.bus.retained.RetainedTopic;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Retained values are kept by scripts, so their tests run against Redis. */
record NothingRetained() implements RetainedRead.Source {
    @Override
    public CompletableFuture<RetainedRead.Listing> list(List<RetainedTopic> topics, int valueBytes) {
        throw new AssertionError("asked for " + topics);
    }

    @Override
    public CompletableFuture<Map<String, byte[]>> values(List<String> ids) {
        throw new AssertionError("asked for " + ids);
    }
}
