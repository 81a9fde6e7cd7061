package dev.shardwire.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Project;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("quick")
class LinksIT {
    @Test
    void everyRelativeLinkAndAnchorResolves() {
        assertThat(Page.all().stream()
                        .flatMap(page -> brokenLinks(page).stream().map(link -> page + ": " + link)))
                .isEmpty();
    }

    @Test
    void theIndexLinksToEveryPage() {
        Page index = Page.named("docs/README.md");
        assertThat(Page.all())
                .map(Page::name)
                .filteredOn(name -> name.startsWith("docs/") && !name.equals(index.name()))
                .isSubsetOf(index.relativeLinks().stream()
                        .map(link -> "docs/" + link)
                        .toList());
    }

    @Test
    void aMissingFileOrHeadingIsNoticed() {
        var page = new Page("docs/internals/sample.md", """
                # What's `this`?
                [a](#whats-this) [b](#that) [c](redis.md#epochs) [d](redis.md#eras) [e](../../pom.xml) [f](pom.xml)
                """);
        assertThat(brokenLinks(page)).containsExactly("#that", "redis.md#eras", "pom.xml");
    }

    private static List<String> brokenLinks(Page page) {
        return page.relativeLinks().stream()
                .filter(link -> !resolves(page, link))
                .toList();
    }

    private static boolean resolves(Page from, String link) {
        URI target = URI.create(from.name()).resolve(link);
        if (link.startsWith("#")) {
            return from.anchors().contains(target.getFragment());
        }
        return Files.exists(Project.root().resolve(target.getPath()))
                && (target.getFragment() == null
                        || Page.named(target.getPath()).anchors().contains(target.getFragment()));
    }
}
