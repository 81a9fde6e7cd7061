package dev.shardwire.naming.registry;

/**
 * The socket that speaks for a session.
 *
 * @param socket tells one replica's sockets apart
 */
public record Holder(String replica, long socket, long attempt) {}
