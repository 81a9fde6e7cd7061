package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.entry;
import static dev.shardwire.system.naming.Naming.get;
import static dev.shardwire.system.naming.Naming.hello;
import static dev.shardwire.system.naming.Naming.ids;
import static dev.shardwire.system.naming.Naming.owner;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.register;
import static dev.shardwire.system.naming.Naming.replica;
import static dev.shardwire.system.naming.Naming.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.testkit.Tokens;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AccessIT {
    private static final Tokens TOKENS = Tokens.withRandomSecret();

    @AutoClose
    static final TestRedis redis = TestRedis.start();

    @AutoClose
    static final Service naming = replica().redis(redis).tokenMode(TOKENS).start();

    private final Http admin = naming.http().token(TOKENS.admin());
    private final Http service = as("gateway", "service");

    @Test
    void onlyScopeServiceWritesShardwiresOwnEntriesAndItTouchesNoOthers() {
        try (TestSocket adminSocket = admin.socket("/v1/ws");
                TestSocket serviceSocket = service.socket("/v1/ws")) {
            for (String own : List.of("bus-router", "p2p-gateway", "p2p-peer")) {
                put(admin, own, "x", 0).expect(403);
                assertForbidden(adminSocket, register(own, "x"));
                assertForbidden(adminSocket, hello("s", 1, List.of(entry(own, "x"))));
                serviceSocket.ok(register(own, "x"));
                admin.delete(path(own, "x")).expect(403);
                service.get(path(own, "x")).expect(200);
            }
            put(admin, "game", "g", 0).expect(201);
            put(service, "game", "g", 0).expect(403);
            service.get("/v1/services/game").expect(403);
            assertForbidden(serviceSocket, Map.of("type", "lookup", "service", "game", "id", "g"));
            assertThat(texts(service.get("/v1/changes").json().get("entries"), "service"))
                    .containsExactlyInAnyOrder("bus-router", "p2p-gateway");
        }
    }

    @Test
    void theServicesClaimNarrowsEveryCallAndFrame() {
        put(admin, "secret", "s1", 0).expect(201);
        put(admin, "secret", "s2", 0).expect(201);
        admin.delete(path("secret", "s2")).expect(204);
        Http narrow = naming.http()
                .token(TOKENS.mint("zone", "naming:read naming:write", Map.of("services", List.of("zone"))));
        put(narrow, "zone", "z", 0).expect(201);

        for (String listing : List.of("/v1/changes", "/v1/tombstones", "/v1/prometheus/targets")) {
            assertThat(narrow.get(listing).expect(200).body()).doesNotContain("secret");
            narrow.get(listing + "?service=secret").expect(403);
        }
        assertThat(texts(narrow.get("/v1/services").json().get("services"), "name"))
                .containsExactly("zone");
        narrow.get(path("secret", "s1")).expect(403);
        narrow.delete(path("secret", "s1")).expect(403);
        try (TestSocket socket = narrow.socket("/v1/ws")) {
            assertForbidden(socket, Map.of("type", "hello", "watch", List.of("secret")));
            assertForbidden(socket, Map.of("type", "unregister", "service", "secret", "id", "s1"));
            socket.ok(Map.of("type", "hello"));
            assertThat(texts(socket.await("sync").get("entries"), "id")).containsExactly("z");
        }
    }

    @Test
    void eachRegistrationOfAnArrayIsJudgedByTheTokenOfItsTurnAndThenByItsFields() {
        try (TestSocket socket = as("rising", "naming:read").socket("/v1/ws")) {
            socket.ok(Map.of("type", "hello", "watch", List.of()));
            socket.send("""
                    [{"type":"register","ref":"early","service":"rising","id":"a","addresses":["no port"]},
                     {"type":"auth","token":"%s"},
                     {"type":"register","ref":"bad","service":"rising","id":"b","addresses":["no port"]},
                     {"type":"register","ref":"good","service":"rising","id":"c","addresses":["a:1"]}]""".formatted(TOKENS.mint("rising", "naming:read naming:write", Map.of())));

            assertThat(socket.await("error").path("code").asString()).isEqualTo("forbidden");
            assertThat(socket.await("error").path("detail").asString()).contains("addresses[0]");
            assertThat(socket.await("ok").path("ref").asString()).isEqualTo("good");
            assertThat(ids(admin, "rising")).containsExactly("c");
        }
    }

    @Test
    void readingAndWritingAreSeparateScopes() {
        put(as("writer", "naming:write"), "chat", "c", 0).expect(201);
        as("writer", "naming:write").get(path("chat", "c")).expect(403);
        put(as("reader", "naming:read"), "chat", "c", 0).expect(403);
        try (TestSocket socket = as("writer", "naming:write").socket("/v1/ws")) {
            socket.ok(Map.of("type", "hello"));
            assertThat(socket.await("sync").get("entries")).isEmpty();
        }
    }

    @Test
    void aSessionsNameIsOfNoUseToAnotherSubjectOrToAReader() {
        try (TestSocket owner = owner(as("mail", "naming:write"), "mail", "m")) {
            for (Http other : List.of(as("rival", "naming:write"), as("mail", "naming:read"))) {
                try (TestSocket socket = other.socket("/v1/ws")) {
                    socket.ok(hello("mail-m", 9, List.of()));
                }
            }
            owner.ok(register("mail", "n"));
            assertThat(ids(admin, "mail")).containsExactly("m", "n");
        }
    }

    @Test
    void aClientThatMayNotWatchAServiceIsToldWhy() {
        String token = TOKENS.mint("gateway", "service");
        try (NamingClient client =
                Witness.to(naming.url()).token(() -> token).watch("game").start()) {
            assertThatThrownBy(() -> get(client.ready())).hasMessageContaining("naming:read");
        }
    }

    private static Http as(String subject, String scopes) {
        return naming.http().token(TOKENS.mint(subject, scopes));
    }

    private static void assertForbidden(TestSocket socket, Object frame) {
        assertThat(socket.request(frame).path("code").asString("")).isEqualTo("forbidden");
    }
}
