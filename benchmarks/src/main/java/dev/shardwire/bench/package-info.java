/** Shardwire side by side with its peers. docs/performance.md has the method. */
@NullMarked
package dev.shardwire.bench;

import org.jspecify.annotations.NullMarked;
