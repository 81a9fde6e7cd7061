package dev.shardwire.system.contract;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.TestJson;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Who may do what, stated apart from the services. A row has a request, the scopes of which one grants it, what
 * narrows it, and perhaps a body to use in place of the documented example.
 *
 * <p>A scope in brackets is declared but grants this example nothing: {@code service} is only for Shardwire's own
 * entries, and a responder needs both of its scopes. {@code services}, {@code buses} and {@code sub} refuse a token whose claim of that name says otherwise,
 * {@code group} also one with no {@code buses} claim, and {@code hides} leaves out what the claims do not cover.
 */
final class AccessRules {
    private static final Map<Jar, String> TABLES = Map.of(Jar.NAMING, """
            PUT /v1/services/{service}/instances/{id}    | naming:write [service] | services
            GET /v1/services/{service}/instances/{id}    | naming:read [service]  | services
            PATCH /v1/services/{service}/instances/{id}  | naming:write [service] | services
            DELETE /v1/services/{service}/instances/{id} | naming:write [service] | services
            GET /v1/services/{service}                   | naming:read [service]  | services
            GET /v1/services                             | naming:read service    | hides
            GET /v1/changes                              | naming:read service    | hides
            GET /v1/tombstones                           | naming:read service    | hides
            GET /v1/prometheus/targets                   | naming:read service    | hides
            GET /v1/status                               | naming:read service    | -
            /v1/ws            | naming:read naming:write service | -
            /v1/ws hello      | naming:read naming:write service | -        | {}
            /v1/ws hello      | naming:read                      | services | {"watch":["zone"]}
            /v1/ws hello      | naming:write                     | services | {"register":[{"service":"zone","id":"2","addresses":["a:1"]}]}
            /v1/ws register   | naming:write                     | services | {"service":"zone","id":"2","addresses":["a:1"]}
            /v1/ws register   | service                          | -        | {"service":"p2p-peer","id":"2","addresses":["a:1"]}
            /v1/ws unregister | naming:write                     | services | {"service":"zone","id":"2"}
            /v1/ws unregister | service                          | -        | {"service":"bus-router","id":"2"}
            /v1/ws lookup     | naming:read                      | services | {"service":"zone","id":"2"}
            /v1/ws listed     | naming:read naming:write service | -
            """, Jar.BUS, """
            POST /v1/buses        | bus:admin                                   | buses
            PATCH /v1/buses/{id}  | bus:admin                                   | buses
            DELETE /v1/buses/{id} | bus:admin                                   | buses
            POST /v1/attach       | bus:admin                                   | buses
            POST /v1/detach       | bus:admin                                   | buses
            GET /v1/buses         | bus:subscribe bus:publish bus:admin service | hides
            GET /v1/buses/{id}    | bus:subscribe bus:publish bus:admin service | buses
            GET /v1/worlds        | bus:subscribe bus:publish bus:admin service | hides
            GET /v1/worlds/{name} | bus:subscribe bus:publish bus:admin service | hides
            PATCH /v1/worlds/{name}        | bus:admin                                   | buses
            POST /v1/worlds/{name}/advance | bus:admin                                   | buses
            PUT /v1/worlds/{name}/topology | bus:admin                                   | buses
            GET /v1/worlds/{name}/topology | bus:subscribe bus:publish bus:admin service | buses
            GET /v1/routes        | bus:subscribe bus:publish bus:admin service | buses
            GET /v1/messages/{id} | bus:subscribe bus:publish bus:admin service | hides
            GET /v1/messages      | bus:subscribe service                       | buses
            GET /v1/arrivals      | bus:subscribe service                       | buses
            GET /v1/subscribers   | bus:admin                                   | buses
            POST /v1/messages     | bus:publish service                         | buses
            POST /v1/requests     | bus:publish service                         | buses
            GET /v1/retained      | bus:subscribe service                       | buses
            DELETE /v1/retained   | bus:publish bus:admin service               | buses
            GET /v1/queues        | bus:subscribe bus:publish bus:admin service | hides
            DELETE /v1/queues     | bus:admin service                           | buses
            GET /v1/mqtt/sessions    | bus:admin                                | buses
            DELETE /v1/mqtt/sessions | bus:admin                                | buses
            /v1/ws                | bus:subscribe bus:publish service           | -
            /v1/ws subscribe      | bus:subscribe service                       | buses
            /v1/ws unsubscribe    | bus:subscribe service                       | -
            /v1/ws subscribe      | bus:subscribe service                       | buses | {"sub":"w","bus":"/ship","queue":"repairs"}
            /v1/ws ack            | bus:subscribe service                       | -
            /v1/ws extend         | bus:subscribe service                       | -
            /v1/ws nack           | bus:subscribe service                       | -
            /v1/ws drain          | bus:subscribe service                       | -
            /v1/ws publish        | bus:publish service                         | buses
            /v1/ws request        | bus:publish service                         | buses
            /v1/ws serve          | service [bus:subscribe] [bus:publish]       | buses
            /v1/ws reply          | service [bus:subscribe] [bus:publish]       | -
            /v1/ws producer       | bus:publish service                         | -
            """, Jar.GATEWAY, """
            PUT /v1/peers/{id}                      | peer peer:admin | sub
            GET /v1/peers/{id}                      | peer peer:admin | sub
            DELETE /v1/peers/{id}                   | peer peer:admin | sub
            GET /v1/peers                           | peer:admin      | -
            POST /v1/peers/{id}/messages            | peer peer:admin | sub
            POST /v1/peers/{id}/messages            | peer peer:admin | group | {"target":"/ship","prefix":"P","data":1}
            GET /v1/peers/{id}/messages/{messageId} | peer peer:admin | sub
            GET /v1/peers/{id}/inbox                | peer peer:admin | sub
            DELETE /v1/peers/{id}/inbox             | peer peer:admin | sub
            POST /v1/peers/{id}/requests            | peer peer:admin | sub
            POST /v1/peers/{id}/requests            | peer peer:admin | group | {"target":"/ship","prefix":"P","data":1}
            POST /v1/peers/{id}/kick                | peer:admin      | -
            PUT /v1/bans/{id}                       | peer:admin      | -
            GET /v1/bans/{id}                       | peer:admin      | -
            DELETE /v1/bans/{id}                    | peer:admin      | -
            GET /v1/bans                            | peer:admin      | -
            PUT /v1/groups/{bus}                    | peer:admin      | buses
            GET /v1/groups/{bus}/members            | peer:admin      | buses
            PUT /v1/groups/{bus}/members/{peer}     | peer:admin      | buses
            DELETE /v1/groups/{bus}/members/{peer}  | peer:admin      | buses
            POST /v1/inspect                        | peer peer:admin | -
            /v1/ws             | peer peer:admin | sub
            /v1/ws send        | peer peer:admin | -
            /v1/ws send        | peer peer:admin | group | {"target":"/ship","prefix":"P","data":1}
            /v1/ws request     | peer peer:admin | group | {"target":"/ship","prefix":"P","data":1}
            /v1/ws reply       | peer peer:admin | -
            /v1/ws watch       | peer peer:admin | -
            /v1/ws listen      | peer peer:admin | -
            /v1/ws unlisten    | peer peer:admin | -
            /v1/ws ack         | peer peer:admin | -
            /v1/ws ignore      | peer peer:admin | -
            /v1/ws join        | peer peer:admin | group | {"bus":"/ship"}
            /v1/ws leave       | peer peer:admin | -     | {"bus":"/ship"}
            /v1/packets        | peer peer:admin | sub
            /v1/packets binary | peer peer:admin | group
            /v1/packets ignore | peer peer:admin | -
            /v1/packets watch  | peer peer:admin | -
            /v1/packets join   | peer peer:admin | group | {"bus":"/ship"}
            /v1/packets leave  | peer peer:admin | -     | {"bus":"/ship"}
            /v1/link           | service         | -
            /v1/link object    | service         | -
            /v1/link packets   | service         | -
            /v1/link post      | service         | -
            /v1/link status    | service         | -
            /v1/link request   | service         | -
            /v1/link transient | service         | -
            /v1/link kick      | service         | -
            /v1/link refresh   | service         | -
            /v1/link ignores   | service         | -
            """);

    /** @param body null for the documented example */
    record Rule(Jar jar, String request, List<String> scopes, String narrowing, JsonNode body) {
        boolean grants(String scope) {
            return scopes.contains(scope);
        }

        Set<String> declaredScopes() {
            return Set.copyOf(scopes.stream()
                    .map(scope -> scope.replaceAll("[\\[\\]]", ""))
                    .toList());
        }

        @Override
        public String toString() {
            return jar.module() + " " + request + (body == null ? "" : " " + body);
        }
    }

    private AccessRules() {}

    static Stream<Rule> all() {
        return Stream.of(Jar.values()).flatMap(jar -> TABLES.get(jar).lines().map(row -> parse(jar, row)));
    }

    static List<Rule> of(Jar jar, String request) {
        return all().filter(rule -> rule.jar() == jar && rule.request().equals(request))
                .toList();
    }

    private static Rule parse(Jar jar, String row) {
        String[] cells = row.strip().split("\\s*\\|\\s*", -1);
        JsonNode body = cells.length > 3 ? TestJson.parse(cells[3]) : null;
        return new Rule(jar, cells[0], List.of(cells[1].split(" ", -1)), cells[2], body);
    }
}
