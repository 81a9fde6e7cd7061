package dev.shardwire.bus.retained;

import org.jspecify.annotations.Nullable;

/**
 * A topic got its first retained value or one that reaches further, or it was cleared.
 *
 * @param reach covers all its values; null if it was cleared
 */
public record RetainedChange(RetainedTopic topic, @Nullable Reach reach) {}
