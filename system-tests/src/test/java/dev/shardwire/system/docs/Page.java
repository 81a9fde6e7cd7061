package dev.shardwire.system.docs;

import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page, named by its path from the project's root. */
public record Page(String name, String text) {
    private static final Pattern FENCE = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$");
    private static final Pattern OUTPUT = Pattern.compile("(?ms)\\s*^```(json|text)\n(.*?)^```$");
    private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");
    private static final Pattern CODE_SPAN = Pattern.compile("`([^`\n]*)`");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    /** A fenced block. Its shown output is a {@code json} or {@code text} block that follows with no prose between. */
    record Block(int line, String language, String code, String outputLanguage, String output) {}

    public static Page named(String name) {
        try {
            return new Page(name, Files.readString(Project.root().resolve(name)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Those at the top of the project and anywhere under {@code docs}. */
    public static List<Page> all() {
        Path root = Project.root();
        try (Stream<Path> top = Files.list(root);
                Stream<Path> docs = Files.walk(root.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .map(file -> root.relativize(file).toString())
                    .filter(name -> name.endsWith(".md"))
                    .sorted()
                    .map(Page::named)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Block> blocksIn(String language) {
        return blocks().stream()
                .filter(block -> block.language().equals(language))
                .toList();
    }

    private List<Block> blocks() {
        List<Block> blocks = new ArrayList<>();
        for (Matcher fence = FENCE.matcher(text); fence.find(); ) {
            Matcher output = OUTPUT.matcher(text).region(fence.end(), text.length());
            boolean shown = output.lookingAt();
            int line = (int) text.substring(0, fence.start()).lines().count() + 1;
            blocks.add(new Block(
                    line, fence.group(1), fence.group(2), shown ? output.group(1) : "", shown ? output.group(2) : ""));
        }
        return blocks;
    }

    /** Whatever stands between backticks, outside the blocks. */
    List<String> codeSpans() {
        return CODE_SPAN.matcher(prose()).results().map(span -> span.group(1)).toList();
    }

    List<String> relativeLinks() {
        return LINK.matcher(CODE_SPAN.matcher(prose()).replaceAll(""))
                .results()
                .map(link -> link.group(1))
                .filter(target -> !target.matches("\\w+:.*"))
                .toList();
    }

    /** As GitHub makes them from the headings. */
    Set<String> anchors() {
        Set<String> anchors = new HashSet<>();
        HEADING.matcher(prose()).results().forEach(heading -> {
            String slug = heading.group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                    .replace(' ', '-');
            int repeat = 0;
            while (!anchors.add(repeat == 0 ? slug : slug + "-" + repeat)) {
                repeat++;
            }
        });
        return anchors;
    }

    @Override
    public String toString() {
        return name;
    }

    private String prose() {
        return FENCE.matcher(text).replaceAll("");
    }
}
