package dev.shardwire.naming.eureka;

import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;

/** Eureka's calls. Their paths are matched here, since clients join them to a base URL with any number of slashes. */
enum Call {
    APPLICATIONS("GET apps"),
    DELTA("GET apps/delta"),
    APPLICATION("GET apps/*"),
    INSTANCE("GET apps/*/*"),
    INSTANCE_BY_ID("GET instances/*"),
    VIP("GET vips/*"),
    SECURE_VIP("GET svips/*"),
    REGISTER("POST apps/*"),
    RENEW("PUT apps/*/*"),
    CANCEL("DELETE apps/*/*"),
    OVERRIDE("PUT apps/*/*/status"),
    END_OVERRIDE("DELETE apps/*/*/status"),
    METADATA("PUT apps/*/*/metadata");

    private final String method;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it so.
    private final List<String> pattern;

    /** @param names what stands for each {@code *} of its path */
    record Match(Call call, List<String> names) {}

    Call(String request) {
        method = request.substring(0, request.indexOf(' '));
        pattern = List.of(request.substring(method.length() + 1).split("/", -1));
    }

    /** @param path from {@code /eureka} on */
    static Match of(String method, PathContainer path) {
        List<String> all = path.elements().stream()
                .flatMap(element -> element instanceof PathContainer.PathSegment segment
                        ? Stream.of(segment.valueToMatch())
                        : Stream.empty())
                .skip(1)
                .toList();
        List<String> segments = all.indexOf("v2") == 0 ? all.subList(1, all.size()) : all;
        return Stream.of(values())
                .filter(call -> call.method.equals(method) && call.matches(segments))
                .findFirst()
                .map(call -> new Match(call, call.namesIn(segments)))
                .orElseThrow(() -> Refusal.notFound(
                        "Eureka's API has no such call here. A client's URL ends in /eureka, to which it adds /apps."));
    }

    private boolean matches(List<String> segments) {
        return segments.size() == pattern.size()
                && IntStream.range(0, pattern.size())
                        .allMatch(i ->
                                pattern.get(i).equals("*") || pattern.get(i).equals(segments.get(i)));
    }

    private List<String> namesIn(List<String> segments) {
        return IntStream.range(0, pattern.size())
                .filter(i -> pattern.get(i).equals("*"))
                .mapToObj(segments::get)
                .toList();
    }
}
