/** Each product through its own Java and JavaScript clients, as a user would call them. */
@NullMarked
package dev.shardwire.bench.client;

import org.jspecify.annotations.NullMarked;
