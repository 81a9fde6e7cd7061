package dev.shardwire.wire.json;

import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Jackson's factory keeps the last few thousand keys that it has parsed, whatever their size, and copies them all when a
 * text has a new one. Payloads choose their own keys, so this one starts afresh now and then. Turning the feature off
 * would lose the byte offsets that {@link Frames} slices by.
 */
final class ForgetfulFactory extends JsonFactory {
    private static final long serialVersionUID = 1;
    private static final int BYTES_REMEMBERED = 256 * 1024;

    private final JsonFactory template;
    private final AtomicLong bytesParsed = new AtomicLong();
    private volatile JsonFactory current;

    ForgetfulFactory(JsonFactory template) {
        super(template);
        this.template = template;
        current = template.copy();
    }

    @Override
    public JsonParser createParser(ObjectReadContext context, byte[] text) {
        return createParser(context, text, 0, text.length);
    }

    @Override
    public JsonParser createParser(ObjectReadContext context, byte[] text, int offset, int length) {
        JsonFactory factory = current;
        if (bytesParsed.addAndGet(length) > BYTES_REMEMBERED) {
            bytesParsed.set(0);
            current = template.copy();
        }
        return factory.createParser(context, text, offset, length);
    }
}
