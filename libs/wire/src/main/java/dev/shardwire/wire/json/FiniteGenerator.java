package dev.shardwire.wire.json;

import tools.jackson.core.JsonGenerator;
import tools.jackson.core.util.JsonGeneratorDelegate;

/** Refuses NaN and the infinities, which Jackson would write as strings. */
final class FiniteGenerator extends JsonGeneratorDelegate {
    FiniteGenerator(JsonGenerator generator) {
        super(generator, /* delegateCopyMethods= */ false);
    }

    @Override
    public JsonGenerator writeNumber(double number) {
        delegate.writeNumber(number);
        return requireFinite(number);
    }

    @Override
    public JsonGenerator writeNumber(float number) {
        delegate.writeNumber(number);
        return requireFinite(number);
    }

    @Override
    public JsonGenerator writeArray(double[] numbers, int offset, int length) {
        writeStartArray(numbers, length);
        for (int index = offset; index < offset + length; index++) {
            writeNumber(numbers[index]);
        }
        return writeEndArray();
    }

    /** The path names a value only once that is written. */
    private JsonGenerator requireFinite(double number) {
        if (!Double.isFinite(number)) {
            throw Frames.malformed("'data%s' is %s, which JSON cannot carry. Use a finite number, or null."
                    .formatted(streamWriteContext().pathAsPointer(), number));
        }
        return this;
    }
}
