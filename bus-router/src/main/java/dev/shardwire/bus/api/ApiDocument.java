package dev.shardwire.bus.api;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Paths;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.tags.Tag;
import java.util.Comparator;
import java.util.List;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springframework.stereotype.Component;

/** Titles the OpenAPI document, and orders it so that its examples work when tried from top to bottom. */
@Component
public class ApiDocument implements GlobalOpenApiCustomizer {
    static final String BUSES = "Buses";
    static final String WORLDS = "Worlds";
    static final String SIMULATE = "Simulate";
    static final String PUBLISH = "Publish";
    static final String RECEIVE = "Receive";
    public static final String MQTT = "Mqtt";
    static final String ONE_BUS = "Maintenance";

    private static final List<String> PATH_ORDER = List.of(
            "/v1/buses",
            "/v1/detach",
            "/v1/attach",
            "/v1/worlds",
            "/v1/worlds/{name}/topology",
            "/v1/worlds/{name}",
            "/v1/worlds/{name}/advance",
            "/v1/routes",
            "/v1/messages",
            "/v1/requests",
            "/v1/messages/{id}",
            "/v1/arrivals",
            "/v1/subscribers",
            "/v1/retained",
            "/v1/queues",
            "/v1/mqtt/sessions",
            "/v1/buses/{id}");

    @Override
    public void customise(OpenAPI api) {
        api.setInfo(new Info()
                .title("Shardwire bus-router")
                .version("v1")
                .description("Buses form trees, and a message published on one bus reaches every bus of its tree once."
                        + " Try the examples from top to bottom. The WebSocket at `/v1/ws` is described in"
                        + " [AsyncAPI](../v3/asyncapi.json)."));
        api.setTags(List.of(
                new Tag().name(BUSES).description("Build trees"),
                new Tag().name(SIMULATE).description("Load a scenario, pause its clock, and step through it"),
                new Tag().name(WORLDS).description("See which trees belong together, and where they are stored"),
                new Tag().name(PUBLISH).description("Send real or simulated data, or call a responder"),
                new Tag().name(RECEIVE).description("Read what a bus has carried"),
                new Tag().name(MQTT).description("See and end the sessions of MQTT clients, which connect at /mqtt"),
                new Tag().name(ONE_BUS).description("Read, change or delete a bus")));
        Paths ordered = new Paths();
        api.getPaths().entrySet().stream()
                .sorted(Comparator.comparingInt(path -> PATH_ORDER.indexOf(path.getKey())))
                .forEach(path -> ordered.addPathItem(path.getKey(), path.getValue()));
        api.setPaths(ordered);
    }
}
