/** The REST calls and the socket. */
@NullMarked
package dev.shardwire.naming.api;

import org.jspecify.annotations.NullMarked;
