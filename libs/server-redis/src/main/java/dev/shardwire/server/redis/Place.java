package dev.shardwire.server.redis;

/** Which partition of a keyspace a {@link Store} is for, among how many. */
record Place(Keyspace keyspace, int partition, int count, HashTag tag) {
    Place(Keyspace keyspace, int partition, int count) {
        this(keyspace, partition, count, HashTag.of(keyspace.service(), partition));
    }
}
