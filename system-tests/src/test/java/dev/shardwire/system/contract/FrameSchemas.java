package dev.shardwire.system.contract;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.shardwire.system.contract.Channel.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks frames against their messages' payloads, which in AsyncAPI 3 are JSON Schema draft 7. */
final class FrameSchemas {
    private final SchemaRegistry registry = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);
    private final Schema metaSchema =
            registry.getSchema(SchemaLocation.of(SpecificationVersion.DRAFT_7.getDialectId()));
    private final Map<JsonNode, Schema> compiled = new HashMap<>();

    List<String> faultsOfSchema(Message message) {
        return metaSchema.validate(message.schema()).stream()
                .map(Object::toString)
                .toList();
    }

    List<String> faults(Message message, JsonNode frame) {
        return compiled.computeIfAbsent(message.schema(), schema -> compile(message)).validate(frame).stream()
                .map(Object::toString)
                .toList();
    }

    private Schema compile(Message message) {
        // Its references start at the document's root.
        ObjectNode schema = (ObjectNode) message.schema().deepCopy();
        return registry.getSchema(schema.set("components", message.document().path("components")));
    }
}
