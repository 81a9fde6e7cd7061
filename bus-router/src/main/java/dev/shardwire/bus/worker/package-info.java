/** This router's members of work queues, and the jobs that they hold. */
@NullMarked
package dev.shardwire.bus.worker;

import org.jspecify.annotations.NullMarked;
