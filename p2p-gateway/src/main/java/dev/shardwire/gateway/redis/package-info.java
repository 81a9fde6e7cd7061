/** All that the gateway keeps in Redis: hosted peers, their inboxes, and the keys and numbers of recent sends. */
@NullMarked
package dev.shardwire.gateway.redis;

import org.jspecify.annotations.NullMarked;
