/** The values that the naming service and its clients exchange. */
@NullMarked
package dev.shardwire.naming.protocol;

import org.jspecify.annotations.NullMarked;
