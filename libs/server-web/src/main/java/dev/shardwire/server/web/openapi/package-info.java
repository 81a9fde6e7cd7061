/** What the three OpenAPI documents have in common. */
@NullMarked
package dev.shardwire.server.web.openapi;

import org.jspecify.annotations.NullMarked;
