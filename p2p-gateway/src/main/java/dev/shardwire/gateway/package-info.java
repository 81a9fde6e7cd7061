@NullMarked
package dev.shardwire.gateway;

import org.jspecify.annotations.NullMarked;
