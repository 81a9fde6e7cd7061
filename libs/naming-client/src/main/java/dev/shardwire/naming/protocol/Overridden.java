package dev.shardwire.naming.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What an owner was last told of its entry's status override. It presents this when it registers again, so that the
 * override survives a loss of Redis.
 *
 * @param statusOverride null if the override has ended
 * @param epoch with the revision, the version of the entry of which this is true
 */
public record Overridden(@Nullable Status statusOverride, String epoch, long revision) {
    public Cursor version() {
        return new Cursor(epoch, revision);
    }
}
