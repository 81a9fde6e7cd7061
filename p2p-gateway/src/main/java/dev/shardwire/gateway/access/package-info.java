/** What a token lets a peer do. */
@NullMarked
package dev.shardwire.gateway.access;

import org.jspecify.annotations.NullMarked;
