/** Feeds, as long polls and event streams. */
@NullMarked
package dev.shardwire.server.web.feed;

import org.jspecify.annotations.NullMarked;
