/** A client that registers instances and keeps a local view of the registry. */
@NullMarked
package dev.shardwire.naming.client;

import org.jspecify.annotations.NullMarked;
