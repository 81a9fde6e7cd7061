/** What a client sends at most once: calls, their replies, and transient messages. */
@NullMarked
package dev.shardwire.wire.call;

import org.jspecify.annotations.NullMarked;
