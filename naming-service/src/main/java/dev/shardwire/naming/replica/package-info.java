/** One replica's rules, wired together. */
@NullMarked
package dev.shardwire.naming.replica;

import org.jspecify.annotations.NullMarked;
