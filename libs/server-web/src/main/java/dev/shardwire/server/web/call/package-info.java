/** What calls have in common, whichever service carries them. */
@NullMarked
package dev.shardwire.server.web.call;

import org.jspecify.annotations.NullMarked;
