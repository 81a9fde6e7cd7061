package dev.shardwire.server.web.request;

import dev.shardwire.wire.Refusal;
import java.lang.reflect.Executable;
import java.lang.reflect.Parameter;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.RequestParam;

/** Refuses query parameters that a handler does not declare: a misspelt cursor would otherwise look like none. */
public final class QueryCheck {
    private static final String ANY = "*";

    private final Map<Executable, SortedMap<String, Class<?>>> declared = new ConcurrentHashMap<>();

    public void check(Executable handler, ServerHttpRequest request) {
        if (request.getURI().getRawQuery() == null) {
            return;
        }
        SortedMap<String, Class<?>> known = declared.computeIfAbsent(handler, QueryCheck::parametersOf);
        request.getQueryParams().forEach((name, values) -> {
            Class<?> type = known.get(name);
            if (type == null && !known.containsKey(ANY) && !isConvention(name, request)) {
                throw Refusal.unknownField(name, known.keySet());
            }
            if (type != null && values.size() > 1 && !Collection.class.isAssignableFrom(type)) {
                throw Refusal.badRequest(Refusal.quote(name) + " is given twice. Keep one.");
            }
        });
    }

    private static boolean isConvention(String name, ServerHttpRequest request) {
        return name.equals("access_token")
                || (name.equals("batch") && request.getHeaders().getUpgrade() != null);
    }

    /** A handler that takes the whole query as a map checks it itself. */
    private static SortedMap<String, Class<?>> parametersOf(Executable handler) {
        SortedMap<String, Class<?>> types = new TreeMap<>();
        for (Parameter parameter : handler.getParameters()) {
            RequestParam query = AnnotatedElementUtils.findMergedAnnotation(parameter, RequestParam.class);
            if (query != null) {
                String name = query.name().isEmpty() ? parameter.getName() : query.name();
                types.put(Map.class.isAssignableFrom(parameter.getType()) ? ANY : name, parameter.getType());
            }
        }
        return types;
    }
}
