package dev.shardwire.server.web.request;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.AbstractDataBufferDecoder;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/**
 * Reads a {@code @RequestBody} by the same rules as a socket frame: as a record, as a {@link Frame}, or as {@link Frames}
 * where an array is allowed.
 */
public final class BodyDecoder extends AbstractDataBufferDecoder<Object> {
    private final Limits limits;

    public BodyDecoder(Limits limits) {
        super(MimeTypeUtils.ALL);
        this.limits = limits;
        setMaxInMemorySize(limits.maxMessageBytes());
    }

    @Override
    public Object decode(
            DataBuffer buffer, ResolvableType type, @Nullable MimeType mimeType, @Nullable Map<String, Object> hints) {
        byte[] body = new byte[buffer.readableByteCount()];
        buffer.read(body);
        DataBufferUtils.release(buffer);
        Frames frames = Frames.fromBody(body, limits);
        Class<?> wanted = type.toClass();
        if (wanted == Frames.class) {
            return frames;
        }
        return wanted == Frame.class ? frames.single() : frames.single().as(wanted);
    }
}
