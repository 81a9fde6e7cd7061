package dev.shardwire.server.web.socket;

import dev.shardwire.wire.json.Frame;
import java.util.function.Function;

/**
 * Frames that are costly to read, and so worth {@linkplain ClientSocket#readAhead reading ahead}.
 *
 * @param name their {@code type}
 * @param reader touches no state, as any thread may call it, and more than once for a frame
 */
public record FrameType<T>(String name, Class<T> readAs, Function<Frame, T> reader) {}
