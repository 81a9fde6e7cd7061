/** Every failure as an RFC 9457 problem, and the count of what was refused or dropped. */
@NullMarked
package dev.shardwire.server.web.problem;

import org.jspecify.annotations.NullMarked;
