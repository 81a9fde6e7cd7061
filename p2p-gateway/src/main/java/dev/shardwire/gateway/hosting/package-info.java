/** What lives in Redis: hosted peers, their inboxes, and senders' keys. */
@NullMarked
package dev.shardwire.gateway.hosting;

import org.jspecify.annotations.NullMarked;
