package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The router agrees with the original program on every recorded case. */
class VectorsTest {
    record RouteCase(String name, List<String> buses, String origin, List<List<String>> hops) {}

    record AttachCase(String name, List<String> buses, String a, String b, String result, List<String> paths) {}

    static List<RouteCase> routes() throws IOException {
        return read("bus-routes.jsonl", RouteCase.class);
    }

    static List<AttachCase> attaches() throws IOException {
        return read("bus-attach.jsonl", AttachCase.class);
    }

    @ParameterizedTest(name = "route {index}")
    @MethodSource("routes")
    void messageTakesTheOriginalsHopsInItsOrder(RouteCase recorded) {
        Scenario scenario = new Scenario(recorded.buses().toArray(String[]::new));
        Bus origin = scenario.bus(recorded.origin());
        Route route = Route.of(origin, origin.root());

        assertThat(IntStream.range(1, route.stops().size())
                        .mapToObj(stop -> List.of(
                                route.before(stop).path().text(),
                                route.stops().get(stop).path().text())))
                .as(recorded.name())
                .isEqualTo(recorded.hops());
    }

    @ParameterizedTest(name = "attach {index}")
    @MethodSource("attaches")
    void attachHasTheOriginalsResult(AttachCase recorded) {
        Scenario scenario = new Scenario(recorded.buses().toArray(String[]::new));
        Refusal refusal = catchThrowableOfType(Refusal.class, () -> scenario.attach(recorded.a(), recorded.b()));

        assertThat(refusal == null ? "attached" : refusal.code())
                .as(recorded.name())
                .isEqualTo(recorded.result());
        assertThat(scenario.paths()).containsExactlyInAnyOrderElementsOf(recorded.paths());
    }

    private static <T> List<T> read(String file, Class<T> type) throws IOException {
        try (InputStream lines = VectorsTest.class.getResourceAsStream("/vectors/" + file)) {
            return Json.MAPPER.readerFor(type).<T>readValues(lines).readAll();
        }
    }
}
