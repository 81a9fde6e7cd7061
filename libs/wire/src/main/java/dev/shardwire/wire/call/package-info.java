/** Both ends of a call, for every client whose service has {@code request} and {@code reply}. */
@NullMarked
package dev.shardwire.wire.call;

import org.jspecify.annotations.NullMarked;
