/** Registers a Spring Boot application with the naming service, and lets Spring Cloud find the others there. */
@NullMarked
package dev.shardwire.cloud;

import org.jspecify.annotations.NullMarked;
