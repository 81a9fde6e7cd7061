/** The REST calls. */
@NullMarked
package dev.shardwire.gateway.api;

import org.jspecify.annotations.NullMarked;
