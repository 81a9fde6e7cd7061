/** Keeps the registry in step with this replica's open sockets. */
@NullMarked
package dev.shardwire.naming.session;

import org.jspecify.annotations.NullMarked;
