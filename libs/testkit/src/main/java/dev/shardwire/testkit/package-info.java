/** A real Redis, the real jars as processes, faulty links and plain clients, all on loopback. */
@NullMarked
package dev.shardwire.testkit;

import org.jspecify.annotations.NullMarked;
