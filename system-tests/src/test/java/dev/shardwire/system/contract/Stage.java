package dev.shardwire.system.contract;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The suite in token mode, its documents, and the things that their examples speak of. */
final class Stage implements AutoCloseable {
    static final List<String> SCOPES = List.of(
            "naming:read",
            "naming:write",
            "bus:subscribe",
            "bus:publish",
            "bus:admin",
            "metrics",
            "peer",
            "peer:admin",
            "service");

    /** The hosted peer of the examples. */
    static final String HOSTED = "Éowyn-ArgentDawn";

    /** The peer that the tests' sockets are, since a hosted one cannot have a packet socket. */
    static final String CONNECTED = "Faramir-ArgentDawn";

    /** The peer that the examples ban. */
    static final String CHEATER = "Gríma-ArgentDawn";

    /** The caps that count tens of thousands of things are lowered to this, or to ten times it. */
    static final int CAP = 100;

    static final Map<String, List<String>> EXAMPLES_BUSES = Map.of("buses", List.of("/ship", "/bridge", "/probe"));

    record Opened(Channel channel, TestSocket socket) {}

    final Suite suite = Suite.of(1, 1, 2).tokenMode();
    final List<Tap> taps = List.of(new Tap(suite.naming(0)), new Tap(suite.bus(0)), new Tap(suite.gateway(1)));
    final List<Opened> opened = new ArrayList<>();

    private final Map<Jar, JsonNode> openApi = new EnumMap<>(Jar.class);
    private final Map<Jar, JsonNode> asyncApi = new EnumMap<>(Jar.class);
    private final String everything = token(HOSTED, String.join(" ", SCOPES), Map.of());

    Stage() {
        suite.set("shardwire.naming.urls", taps.get(0).url())
                .set("shardwire.limits.max-sockets", CAP)
                .set(Jar.NAMING, "shardwire.naming.max-entries", 10 * CAP)
                .set(Jar.BUS, "shardwire.bus.max-buses", 10 * CAP)
                .set(Jar.BUS, "shardwire.bus.max-subscriptions", 10 * CAP)
                .set(Jar.BUS, "shardwire.bus.cursor-interval", "200ms")
                .set(Jar.GATEWAY, "shardwire.gateway.max-hosted-peers", CAP)
                .set(Jar.GATEWAY, "shardwire.gateway.inbox.max-messages", 10 * CAP)
                .set(Jar.GATEWAY, "shardwire.gateway.throttle.bytes-per-second", 0);
        taps.stream().skip(1).forEach(tap -> tap.service().set("shardwire.advertised-url", tap.url()));
        suite.start().awaitRegistered();
        for (Jar jar : Jar.values()) {
            openApi.put(jar, anonymous(jar).get("/v3/api-docs").expect(200).json());
            asyncApi.put(
                    jar, anonymous(jar).get("/v3/asyncapi.json").expect(200).json());
        }
    }

    Service service(Jar jar) {
        return suite.replicas(jar).get(0);
    }

    Http anonymous(Jar jar) {
        return service(jar).http();
    }

    /** A client that may do everything. */
    Http http(Jar jar) {
        return anonymous(jar).token(everything);
    }

    String tokenForEverything() {
        return everything;
    }

    String token(String subject, String scopes, Map<String, ?> claims) {
        return suite.tokens().mint(subject, scopes, claims);
    }

    JsonNode asyncApi(Jar jar) {
        return asyncApi.get(jar);
    }

    Stream<Operation> operations() {
        return Stream.of(Jar.values()).flatMap(jar -> Operation.allOf(jar, openApi.get(jar)));
    }

    Stream<Channel> channels() {
        return Stream.of(Jar.values()).flatMap(jar -> Channel.allOf(jar, asyncApi.get(jar)));
    }

    Channel channel(Jar jar, String path) {
        return Channel.allOf(jar, asyncApi.get(jar))
                .filter(channel -> channel.path().equals(path))
                .findAny()
                .orElseThrow(() -> new AssertionError(jar.module() + " does not document the socket " + path));
    }

    static boolean isForPeers(Channel channel) {
        return channel.jar() == Jar.GATEWAY && !channel.path().equals("/v1/link");
    }

    /** The path, with the parameters that it cannot do without. */
    static String url(Channel channel) {
        return channel.path() + (isForPeers(channel) ? "?peer=" + CONNECTED : "");
    }

    /** Opens a socket that is ready for a frame of this type. What it receives is kept, to be checked in the end. */
    TestSocket open(Channel channel, String token, String firstType) {
        TestSocket socket = connect(channel, anonymous(channel.jar()).token(token), url(channel));
        if (channel.jar() == Jar.NAMING && !firstType.equals("hello")) {
            socket.ok("{\"type\":\"hello\",\"watch\":[]}");
        }
        return socket;
    }

    TestSocket connect(Channel channel, Http http, String url) {
        TestSocket socket = http.socket(url);
        opened.add(new Opened(channel, socket));
        if (isForPeers(channel)) {
            socket.await("ready");
        }
        return socket;
    }

    /** Puts back what the examples expect to find, whatever earlier requests did to it. */
    void reset(Jar jar) {
        Http http = http(jar);
        switch (jar) {
            case NAMING -> {
                for (JsonNode zone : http.get("/v1/services/zone").json().path("instances")) {
                    http.delete("/v1/services/zone/instances/"
                            + Http.escape(zone.path("id").asString()));
                }
                http.put("/v1/services/zone/instances/zone-1", "{\"addresses\":[\"10.0.0.7:7000\"],\"ttlSeconds\":0}");
            }
            case BUS -> {
                http.delete("/v1/buses/ship?recursive=true");
                http.delete("/v1/buses/bridge?recursive=true");
                http.post("/v1/buses", "{\"path\":\"/ship/bridge\"}").expect(201);
                http.post("/v1/buses", Map.of("path", "/probe", "world", "trial"));
                http.patch("/v1/worlds/trial", Map.of("speed", 0));
                http.post("/v1/messages", "{\"bus\":\"/ship/bridge\",\"topic\":\"hull.breach\",\"data\":1}")
                        .expect(202);
            }
            case GATEWAY -> {
                http.delete("/v1/bans/" + CHEATER);
                http.delete("/v1/peers/" + HOSTED);
                http.put("/v1/peers/" + HOSTED, "{}").expect(201);
            }
        }
    }

    @Override
    public void close() {
        suite.close();
        taps.forEach(Tap::close);
    }
}
