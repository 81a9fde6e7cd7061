/** Decides when a lease or a session has ended. */
@NullMarked
package dev.shardwire.naming.liveness;

import org.jspecify.annotations.NullMarked;
