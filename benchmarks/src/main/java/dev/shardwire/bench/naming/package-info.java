/** The naming service beside etcd. */
@NullMarked
package dev.shardwire.bench.naming;

import org.jspecify.annotations.NullMarked;
