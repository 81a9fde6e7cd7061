/** Reads URLs and bodies as people type them, and refuses what it does not know. */
@NullMarked
package dev.shardwire.server.web.request;

import org.jspecify.annotations.NullMarked;
