/** The {@code shardwire} command: one class for each subcommand, on the public Java clients. */
@NullMarked
package dev.shardwire.cli;

import org.jspecify.annotations.NullMarked;
