/** What the routers write to their shared log, and how it is laid out in bytes. */
@NullMarked
package dev.shardwire.bus.log;

import org.jspecify.annotations.NullMarked;
