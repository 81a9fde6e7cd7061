package dev.shardwire.system.contract;

import static dev.shardwire.system.contract.TenfoldTotals.CAP_BYTES;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Suite;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;

/** The caps on what a whole service holds. The heap is smaller than ten times any that guards it. */
class TenfoldTotalsIT {
    @AutoClose
    static final Suite suite = Suite.of(1, 1, 1)
            .tokenMode()
            .each(service -> service.jvmFlags("-Xmx96m"))
            .set(Jar.NAMING, "shardwire.naming.max-size", CAP_BYTES)
            .set(Jar.NAMING, "shardwire.naming.max-tombstones", TenfoldNaming.MAX_TOMBSTONES)
            .set(Jar.BUS, "shardwire.bus.max-keys", TenfoldBus.MAX_KEYS)
            .set(Jar.BUS, "shardwire.bus.max-in-transit-size", CAP_BYTES)
            .set(Jar.BUS, "shardwire.bus.max-log-size", CAP_BYTES)
            .set(Jar.BUS, "shardwire.bus.max-queued-size", CAP_BYTES)
            .set(Jar.BUS, "shardwire.bus.max-queues-per-subject", TenfoldBus.MAX_QUEUES)
            .set(Jar.GATEWAY, "shardwire.gateway.throttle.bytes-per-second", 0)
            .set(Jar.GATEWAY, "shardwire.gateway.throttle.max-total-size", CAP_BYTES)
            .set(Jar.GATEWAY, "shardwire.gateway.max-unwritten-size", CAP_BYTES)
            .set(Jar.GATEWAY, "shardwire.gateway.bags.max-size", TenfoldGateway.MAX_BAG_BYTES)
            .set(Jar.GATEWAY, "shardwire.gateway.bags.max-total-size", CAP_BYTES)
            .set(Jar.GATEWAY, "shardwire.gateway.max-total-keys", TenfoldGateway.MAX_KEYS)
            .start()
            .awaitRegistered();

    @Nested
    class Naming extends TenfoldNaming {
        Naming() {
            super(TenfoldTotalsIT.suite);
        }
    }

    @Nested
    class Bus extends TenfoldBus {
        Bus() {
            super(TenfoldTotalsIT.suite);
        }
    }

    @Nested
    class Gateway extends TenfoldGateway {
        Gateway() {
            super(TenfoldTotalsIT.suite);
        }
    }
}
