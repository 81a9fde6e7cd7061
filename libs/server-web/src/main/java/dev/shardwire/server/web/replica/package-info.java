/** This replica's limits, its addresses and its orderly stop. */
@NullMarked
package dev.shardwire.server.web.replica;

import org.jspecify.annotations.NullMarked;
