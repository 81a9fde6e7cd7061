package dev.shardwire.naming.api;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Binding;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The {@code status} and {@code metadata} parameters of a listing. */
final class Filters {
    private Filters() {}

    static Predicate<Instance> of(@Nullable String status, List<String> metadata) {
        List<Predicate<Entry>> tests = new ArrayList<>();
        if (status != null && !status.isBlank()) {
            tests.add(hasStatus(status.strip()));
        }
        metadata.stream().filter(StringUtils::hasLength).forEach(pair -> tests.add(hasMetadata(pair)));
        Predicate<Entry> all = tests.stream().reduce(entry -> true, Predicate::and);
        return tests.isEmpty() ? instance -> true : instance -> all.test(instance.toEntry());
    }

    private static Predicate<Entry> hasStatus(String text) {
        Status wanted = Stream.of(Status.values())
                .filter(status -> status.name().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(() -> Binding.mustBe("status", Status.class));
        return entry -> entry.status() == wanted;
    }

    private static Predicate<Entry> hasMetadata(String pair) {
        int equals = pair.indexOf('=');
        if (equals < 1) {
            throw Refusal.badRequest(
                    "'metadata' must be key=value, as in metadata=region=eu, not " + Refusal.quote(pair) + ".");
        }
        String key = InstanceId.normal(pair.substring(0, equals).strip());
        String wanted = InstanceId.normal(pair.substring(equals + 1));
        return entry -> {
            String value = entry.metadata().get(key);
            return value != null && InstanceId.normal(value).equals(wanted);
        };
    }
}
