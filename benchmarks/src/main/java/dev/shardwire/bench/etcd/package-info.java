/** etcd, and clients for its gRPC and HTTP interfaces. */
@NullMarked
package dev.shardwire.bench.etcd;

import org.jspecify.annotations.NullMarked;
