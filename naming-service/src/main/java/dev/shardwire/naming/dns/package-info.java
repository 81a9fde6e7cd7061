/** DNS, as an adapter over the registry. It never recurses or forwards. */
@NullMarked
package dev.shardwire.naming.dns;

import org.jspecify.annotations.NullMarked;
