/** Who may call: local mode, token mode, hosts and origins. */
@NullMarked
package dev.shardwire.server.web.access;

import org.jspecify.annotations.NullMarked;
