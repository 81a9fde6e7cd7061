/** AceSerializer-3.0, streamed to and from JSON. */
@NullMarked
package dev.shardwire.gateway.message.ace;

import org.jspecify.annotations.NullMarked;
