package dev.shardwire.gateway.redis;

import java.util.List;

/**
 * Where the messages to one peer go in Redis.
 *
 * @param partition has its inbox, if it is hosted, and takes the records of the keys and numbers of those messages
 * @param earlier the partitions that took such records until lately, and must be asked whether a message is a repeat
 */
public record Location(int partition, List<Integer> earlier) {}
