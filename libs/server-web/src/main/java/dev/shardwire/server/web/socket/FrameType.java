package dev.shardwire.server.web.socket;

import dev.shardwire.server.web.access.Caller;
import java.util.function.BiFunction;

/**
 * Frames that are costly to read, and so worth {@linkplain ClientSocket#readAhead reading ahead}.
 *
 * @param name their {@code type}
 * @param boundTo the record of their fields
 * @param reader may use no state: it runs on any thread, and again in the request's turn if it threw
 */
public record FrameType<F, T>(String name, Class<F> boundTo, Class<T> readAs, BiFunction<Caller, F, T> reader) {}
