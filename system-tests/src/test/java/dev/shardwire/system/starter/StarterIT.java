package dev.shardwire.system.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** One story of the applications in a {@link Deployment}. Its last steps leave fewer and fewer of them running. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StarterIT {
    private static final ConditionFactory SOON =
            await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(20));

    @AutoClose
    private static final Deployment deployment = new Deployment();

    private final Application shop = deployment.shop;
    private final Application survivor = deployment.survivor;
    private final Application killed = deployment.killed;
    private final Application stopped = deployment.stopped;
    private final Http naming = deployment.naming;

    @BeforeAll
    static void buildAndStart(@TempDir Path temporary) throws IOException {
        deployment.start(temporary);
    }

    @Test
    @Order(1)
    void eachApplicationKeepsItsKindAndCallsTheOther() {
        assertThat(shop.process().log()).contains("Netty started").doesNotContain("Tomcat");
        assertThat(survivor.process().log()).contains("Tomcat started").doesNotContain("Netty started");

        awaitOffersFrom(survivor, killed, stopped);
        assertThat(survivor.http().get("/audit").expect(200).body()).isIn(ids(survivor, killed, stopped));
    }

    @Test
    @Order(2)
    void onlyTheRegistrySaysThatThereAreNoInstances() {
        assertThat(lookUp("inventory")).isEqualTo("3 and 3");
        assertThat(lookUp("mail")).isEqualTo("0 and 0");
        assertThat(lookUp("not-in-the-token")).isEqualTo("forbidden and forbidden");
    }

    @Test
    @Order(2)
    void anApplicationWithEurekasClientCallsAndIsCalledAndBothKindsAreDrained() {
        Application billing = deployment.billing;
        String id =
                naming.get("/v1/services/billing").json().at("/instances/0/id").asString();
        List<String> entries =
                List.of("/v1/services/billing/instances/" + id, "/v1/services/inventory/instances/" + stopped.id());
        awaitKnownToEureka("inventory", 3);
        assertThat(shop.http().get("/checkout").expect(200).body().replace("billed ", ""))
                .isIn(ids(survivor, killed, stopped));

        entries.forEach(
                entry -> naming.patch(entry, Map.of("status", "draining")).expect(200));
        double renewals = eurekaRequests("renew");
        SOON.until(() -> eurekaRequests("renew") > renewals);
        awaitKnownToEureka("inventory", 2);
        awaitKnownToEureka("billing", 0);
        assertThat(lookUp("billing")).isEqualTo("0 and 0");
        assertThat(offers()).isEqualTo(ids(survivor, killed));
        assertThat(stopped.http().get("/drained").body()).isEqualTo("true");

        entries.forEach(entry -> naming.patch(entry, "{\"status\":null}").expect(200));
        awaitKnownToEureka("inventory", 3);
        SOON.until(() -> stopped.http().get("/drained").body().equals("false"));
        shop.http().get("/checkout").expect(200);
        // A client whose counts differ from a delta's hash would fetch everything each time.
        double fullFetches = eurekaRequests("applications");
        double deltas = eurekaRequests("delta");
        SOON.until(() -> eurekaRequests("delta") >= deltas + 2);
        assertThat(eurekaRequests("applications")).isEqualTo(fullFetches);
        assertThat(billing.process().log()).doesNotContain(" ERROR ", "Exception");

        billing.process().signal("TERM");
        SOON.until(() -> naming.get(entries.get(0)).status() == 404);
    }

    @Test
    @Order(3)
    void aChangeIsPublishedAsAnEvent() {
        String before = shop.http().get("/heartbeats").expect(200).body();

        naming.put("/v1/services/mail/instances/1", Map.of("addresses", List.of("127.0.0.1:1")))
                .expect(201);

        SOON.until(() -> !shop.http().get("/heartbeats").body().equals(before));
        naming.delete("/v1/services/mail/instances/1").expect(204);
    }

    @Test
    @Order(4)
    void theNextCallSkipsAnInstanceThatRefusesTraffic() {
        stopped.http().put("/readiness/REFUSING_TRAFFIC", "").expect(200);
        SOON.until(() -> shop.http().get("/known").body().equals("2"));
        assertThat(deployment.status("inventory", stopped)).isEqualTo("draining");
        assertThat(offers()).isEqualTo(ids(survivor, killed));

        stopped.http().put("/readiness/ACCEPTING_TRAFFIC", "").expect(200);
        SOON.until(() -> shop.http().get("/known").body().equals("3"));
        assertThat(offers()).isEqualTo(ids(survivor, killed, stopped));
    }

    @Test
    @Order(5)
    void prometheusIsSentToTheManagementPortAndPath() {
        JsonNode group = naming.get("/v1/prometheus/targets?service=inventory")
                .json()
                .valueStream()
                .filter(each ->
                        each.at("/labels/__meta_shardwire_id").asString().equals(survivor.id()))
                .findAny()
                .orElseThrow();

        assertThat(group.at("/targets/0").asString()).isEqualTo(deployment.managementAddress());
        assertThat(group.at("/labels/__metrics_path__").asString()).isEqualTo("/ops/actuator/prometheus");
    }

    @Test
    @Order(6)
    void aRefreshReachesTheRegistryAndLeavesNoOldEntry() throws IOException {
        assertThat(deployment.zone(survivor.id())).isEqualTo("eu");

        deployment.refresh("metadata.zone=us");
        SOON.until(() -> deployment.zone(survivor.id()).equals("us"));

        deployment.refresh("metadata.zone=us", "instance-id=renamed");
        SOON.until(() -> deployment.zone("renamed").equals("us")
                && deployment.status("inventory", survivor).isEmpty());

        deployment.refresh("register=false");
        SOON.until(() -> deployment.zone("renamed").isEmpty());

        deployment.refresh("metadata.zone=eu");
        SOON.until(() -> deployment.zone(survivor.id()).equals("eu"));
    }

    @Test
    @Order(7)
    void refreshedSettingsThatAreRefusedDoNotFreezeTheStatus() throws IOException {
        deployment.refresh("timeout=0");
        assertThat(survivor.process().log()).contains("The entry stays as it is");
        deployment.refresh("metadata.zone=" + "x".repeat(100_000));
        SOON.until(() -> survivor.process().log().contains("Cannot register"));

        survivor.http().put("/liveness/BROKEN", "").expect(200);
        SOON.until(() -> deployment.status("inventory", survivor).equals("draining"));
        assertThat(deployment.zone(survivor.id())).isEqualTo("eu");

        survivor.http().put("/liveness/CORRECT", "").expect(200);
        deployment.refresh("metadata.zone=us");
        SOON.until(() -> deployment.status("inventory", survivor).equals("up")
                && deployment.zone(survivor.id()).equals("us"));
    }

    @Test
    @Order(8)
    void aPausedApplicationIsDraining() {
        deployment.actuate("pause");
        SOON.until(() -> deployment.status("inventory", survivor).equals("draining"));

        deployment.actuate("resume");
        awaitOffersFrom(survivor, killed, stopped);
    }

    @Test
    @Order(9)
    void aStoppedContextHasNoEntryUntilItStartsAgain(@TempDir Path temporary) throws IOException {
        Path goOn = temporary.resolve("go-on");

        killed.http().post("/stop?until=" + Http.escape(goOn.toString()), "").expect(200);
        SOON.until(() -> deployment.tombstone(killed).equals("unregistered"));
        assertThat(deployment.status("inventory", killed)).isEmpty();

        Files.createFile(goOn);
        awaitOffersFrom(survivor, killed, stopped);
    }

    @Test
    @Order(10)
    void aShutdownLosesNoRequestEvenWithoutRetries() {
        stopped.process().signal("TERM");

        // The load balancer never repeats a POST.
        callUntil("POST", "/order", () -> !stopped.process().isAlive());

        assertThat(deployment.tombstone(stopped)).isEqualTo("unregistered");
        assertThat(stopped.process().log()).containsSubsequence("is DRAINING", "Commencing graceful shutdown");
        assertThat(stopped.process().log()).doesNotContain(" ERROR ");
    }

    @Test
    @Order(11)
    void callsGoOnWhileAnInstanceIsKilled() {
        killed.close();

        callUntil("GET", "/offer", () -> shop.http().get("/known").body().equals("1"));

        assertThat(deployment.tombstone(killed)).isEqualTo("disconnected");
        assertThat(offers()).isEqualTo(ids(survivor));
    }

    @Test
    @Order(12)
    void withTheNamingServiceGoneKnownInstancesServeAndUnknownOnesFail() {
        deployment.suite.naming(0).kill();

        assertThat(offers()).isEqualTo(ids(survivor));
        assertThat(lookUp("mail")).isEqualTo("unavailable and unavailable");
    }

    private void awaitKnownToEureka(String service, int instances) {
        SOON.until(
                () -> deployment.billing.http().get("/known/" + service).body().equals("" + instances));
    }

    private double eurekaRequests(String call) {
        return deployment.suite.naming(0).metric("shardwire_naming_eureka_requests_total", "call", call);
    }

    private void callUntil(String method, String path, BooleanSupplier done) {
        SOON.pollInterval(Duration.ofMillis(1)).until(() -> {
            Stream.generate(() -> shop.http().sendAsync(method, path, null))
                    .limit(4)
                    .toList()
                    .forEach(call -> call.join().expect(200));
            return done.getAsBoolean();
        });
    }

    private void awaitOffersFrom(Application... inventories) {
        SOON.until(() -> offers().equals(ids(inventories)));
    }

    /** Who answers two rounds of calls. */
    private Set<String> offers() {
        return Stream.generate(() -> shop.http().get("/offer").expect(200))
                .limit(6)
                .map(Reply::body)
                .collect(Collectors.toSet());
    }

    private static Set<String> ids(Application... applications) {
        return Stream.of(applications).map(Application::id).collect(Collectors.toSet());
    }

    /** What the blocking and the reactive client of an MVC application say. */
    private String lookUp(String service) {
        return survivor.http().get("/lookup/" + service).expect(200).body();
    }
}
