@NullMarked
package dev.shardwire.bus;

import org.jspecify.annotations.NullMarked;
