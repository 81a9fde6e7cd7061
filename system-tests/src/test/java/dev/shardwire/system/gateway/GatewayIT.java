package dev.shardwire.system.gateway;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Suite;
import org.junit.jupiter.api.Nested;

/** Runs the scenarios that break nothing. */
@SharedSuite(Setup.LOCAL_MODE)
class GatewayIT {
    @Nested
    class Delivery extends DeliveryScenarios {
        Delivery(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Packets extends PacketScenarios {
        Packets(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Hosting extends HostingScenarios {
        Hosting(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Groups extends GroupScenarios {
        Groups(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Calls extends CallScenarios {
        Calls(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Transients extends TransientScenarios {
        Transients(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Presence extends PresenceScenarios {
        Presence(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class History extends HistoryScenarios {
        History(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Repeats extends RepeatScenarios {
        Repeats(Suite suite) {
            super(suite);
        }
    }

    @Nested
    class Api extends ApiScenarios {
        Api(Suite suite) {
            super(suite);
        }
    }
}
