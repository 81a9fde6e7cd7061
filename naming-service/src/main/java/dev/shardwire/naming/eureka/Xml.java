package dev.shardwire.naming.eureka;

import dev.shardwire.wire.Refusal;
import java.io.StringReader;
import java.util.regex.Pattern;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** XML as the tree of Eureka's JSON, in which an attribute is {@code @name} and the text beside it is {@code $}. */
final class Xml {
    private static final int MAX_DEPTH = 16;
    private static final Pattern NOT_IN_NAMES = Pattern.compile("[^\\w.-]");
    private static final Pattern NOT_IN_TEXT = Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF]");

    private Xml() {}

    /** An object whose one field is the root element. */
    static JsonNode read(String text) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
        // Refused before it is parsed, as the JDK still scans a DTD that it does not support.
        if (text.contains("<!DOCTYPE")) {
            throw Refusal.badRequest("The XML has a DOCTYPE. Leave it out.");
        }
        try {
            return content(factory.createXMLStreamReader(new StringReader(text)), 0);
        } catch (XMLStreamException e) {
            Location at = e.getLocation();
            throw Refusal.badRequest("The body is not well-formed XML"
                    + (at == null
                            ? "."
                            : ", at line %d, column %d.".formatted(at.getLineNumber(), at.getColumnNumber())));
        }
    }

    static String write(String name, JsonNode value) {
        StringBuilder out = new StringBuilder();
        write(name, value, out);
        return out.toString();
    }

    /** One key that is no name to some reader would cost it the whole registry. */
    static String toName(String key) {
        String name = NOT_IN_NAMES.matcher(key).replaceAll("_");
        return name.matches("[A-Za-z_].*") ? name : "_" + name;
    }

    static String escape(String text) {
        return NOT_IN_TEXT
                .matcher(text)
                .replaceAll("\uFFFD")
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\r", "&#13;");
    }

    /** Reads to the end of the element, or of the document, that has just begun. */
    private static JsonNode content(XMLStreamReader reader, int depth) throws XMLStreamException {
        if (depth > MAX_DEPTH) {
            throw Refusal.tooDeep("The XML nests deeper than " + MAX_DEPTH + " elements. Flatten it.");
        }
        ObjectNode fields = JsonNodeFactory.instance.objectNode();
        for (int i = 0; reader.isStartElement() && i < reader.getAttributeCount(); i++) {
            fields.put("@" + reader.getAttributeLocalName(i), reader.getAttributeValue(i));
        }
        StringBuilder text = new StringBuilder();
        while (reader.next() != XMLStreamConstants.END_ELEMENT && reader.hasNext()) {
            if (reader.isStartElement()) {
                fields.set(reader.getLocalName(), content(reader, depth + 1));
            } else if (reader.isCharacters()) {
                text.append(reader.getText());
            }
        }
        if (fields.isEmpty()) {
            return JsonNodeFactory.instance.stringNode(text.toString());
        }
        return text.toString().isBlank() ? fields : fields.put("$", text.toString());
    }

    /** The values of attributes are all our own, and need no escaping. */
    private static void write(String name, JsonNode value, StringBuilder out) {
        out.append('<').append(name);
        value.forEachEntry((field, attribute) -> {
            if (field.startsWith("@")) {
                out.append(' ')
                        .append(field.substring(1))
                        .append("=\"")
                        .append(attribute.asString())
                        .append('"');
            }
        });
        out.append('>');
        if (!value.isObject()) {
            out.append(escape(value.asString()));
        }
        value.forEachEntry((field, child) -> {
            if (field.equals("$")) {
                out.append(escape(child.asString()));
            } else if (!field.startsWith("@")) {
                write(field, child, out);
            }
        });
        out.append("</").append(name).append('>');
    }
}
