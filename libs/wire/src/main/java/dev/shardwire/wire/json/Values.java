package dev.shardwire.wire.json;

import dev.shardwire.wire.Refusal;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.deser.std.StdDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** Binds users' values. Unlike a frame's fields they have no schema, so bytes need a tag to be told from text. */
final class Values {
    static final JsonMapper MAPPER = Json.builder(
                    JsonFactory.builder().addDecorator((factory, generator) -> new FiniteGenerator(generator)))
            .addModule(new SimpleModule()
                    .addSerializer(byte[].class, new BytesWriter())
                    .addDeserializer(byte[].class, new BytesReader()))
            .build();

    private static final String BYTES_TAG = "$bytes";

    private Values() {}

    static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (DatabindException wrapped) {
            throw wrapped.getCause() instanceof Refusal refusal ? refusal : wrapped;
        }
    }

    private static final class BytesWriter extends ValueSerializer<byte[]> {
        @Override
        public void serialize(byte[] bytes, JsonGenerator generator, SerializationContext context) {
            generator.writeStartObject().writeBinaryProperty(BYTES_TAG, bytes).writeEndObject();
        }
    }

    /** Also takes what other programs write for bytes, such as plain Base64. */
    private static final class BytesReader extends StdDeserializer<byte[]> {
        BytesReader() {
            super(byte[].class);
        }

        @Override
        public byte[] deserialize(JsonParser parser, DeserializationContext context) {
            JsonNode value = context.readTree(parser);
            return Json.MAPPER.treeToValue(value.has(BYTES_TAG) ? value.get(BYTES_TAG) : value, byte[].class);
        }
    }
}
