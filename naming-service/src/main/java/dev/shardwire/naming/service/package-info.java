/** The registry's operations, for every protocol that serves them. */
@NullMarked
package dev.shardwire.naming.service;

import org.jspecify.annotations.NullMarked;
