/** What every service and client shares: refusals, limits and epochs. */
@NullMarked
package dev.shardwire.wire;

import org.jspecify.annotations.NullMarked;
