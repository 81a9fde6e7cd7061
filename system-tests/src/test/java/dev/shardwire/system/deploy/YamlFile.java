package dev.shardwire.system.deploy;

import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.StreamSupport;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

final class YamlFile {
    private YamlFile() {}

    /** The documents of a file in the checkout, with anchors and merges resolved. */
    static List<JsonNode> read(String path) {
        var options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        try {
            Iterable<Object> documents =
                    new Yaml(options).loadAll(Files.readString(Project.root().resolve(path)));
            return StreamSupport.stream(documents.spliterator(), false)
                    .map(JsonMapper.shared()::<JsonNode>valueToTree)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).toList();
    }
}
