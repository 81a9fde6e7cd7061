/** The conventions that all three services follow, as Spring Boot auto-configuration. */
@NullMarked
package dev.shardwire.server.web;

import org.jspecify.annotations.NullMarked;
