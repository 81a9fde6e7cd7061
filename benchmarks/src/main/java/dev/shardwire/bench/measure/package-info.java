/** Windows, medians, CPU and memory, and the report. */
@NullMarked
package dev.shardwire.bench.measure;

import org.jspecify.annotations.NullMarked;
