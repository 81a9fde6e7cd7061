/** Where a message goes: the two rebroadcast rules, patterns, and the plan derived from them. */
@NullMarked
package dev.shardwire.bus.routing;

import org.jspecify.annotations.NullMarked;
