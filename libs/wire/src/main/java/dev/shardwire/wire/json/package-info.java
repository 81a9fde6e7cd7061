/** JSON frames and bodies, read in one pass with payloads left as the bytes they came as. */
@NullMarked
package dev.shardwire.wire.json;

import org.jspecify.annotations.NullMarked;
