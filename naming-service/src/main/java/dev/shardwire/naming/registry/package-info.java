/** The registry's state, and the rules of who may write what. */
@NullMarked
package dev.shardwire.naming.registry;

import org.jspecify.annotations.NullMarked;
