package dev.shardwire.server.web.socket;

import java.util.function.Function;

/**
 * Frames that are costly to read, and so worth {@linkplain ClientSocket#readAhead reading ahead}.
 *
 * @param name their {@code type}
 * @param reader may use the frame and the caller, but no state: it runs on any thread, and again in its turn if it threw
 */
public record FrameType<T>(String name, Class<T> readAs, Function<Request, T> reader) {}
