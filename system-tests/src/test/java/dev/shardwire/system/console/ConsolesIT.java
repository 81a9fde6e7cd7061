package dev.shardwire.system.console;

import dev.shardwire.system.js.Node;
import dev.shardwire.testkit.Suite;
import org.junit.jupiter.api.Test;

/** The three consoles, in a real Chromium. */
class ConsolesIT {
    @Test
    void eachDoesItsJobAndShowsUsersTextAsText() {
        try (Suite suite = Suite.of(1, 1, 1).start().awaitRegistered()) {
            Node.test(Node.SCRIPTS.resolve("console/local-mode.test.js"), suite);
        }
    }

    @Test
    void inTokenModeEachAsksForATokenAndTheClientRenewsItsOwn() {
        try (Suite suite = Suite.of(1, 1, 1).tokenMode()) {
            // A page of the naming service stands in for a game's own site.
            suite.gateway(0)
                    .set("shardwire.auth.allowed-origins", suite.naming(0).url());
            suite.start().awaitRegistered();

            Node.test(Node.SCRIPTS.resolve("console/token-mode.test.js"), suite);
        }
    }
}
