@NullMarked
package dev.shardwire.naming;

import org.jspecify.annotations.NullMarked;
