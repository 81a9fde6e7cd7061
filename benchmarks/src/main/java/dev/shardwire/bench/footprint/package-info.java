/** What a service costs before it does any work: its start, and its idle sockets. */
@NullMarked
package dev.shardwire.bench.footprint;

import org.jspecify.annotations.NullMarked;
