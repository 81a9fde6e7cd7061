package dev.shardwire.gateway.socket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.GatewaySettings;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class UnwrittenTest {
    private static final int MIB = 1 << 20;

    private final Unwritten unwritten = new Unwritten(
            new Binder(new MapConfigurationPropertySource()).bindOrCreate("shardwire.gateway", GatewaySettings.class));

    @Test
    void socketsThatAreBehindAreRefusedFirstAndSmallMessagesLast() {
        assertThat(admittedOf(MIB, MIB)).isEqualTo(20);
        assertThat(admittedOf(MIB, 0)).isEqualTo(20);
        assertThat(unwritten.admit(1000, 0)).isTrue();
        assertThat(unwritten.admit(1000, MIB)).isFalse();
        unwritten.release(30 * MIB);
        assertThat(unwritten.admit(MIB, MIB)).isTrue();
    }

    private int admittedOf(int messageBytes, int behindBytes) {
        int admitted = 0;
        while (admitted < 100 && unwritten.admit(messageBytes, behindBytes)) {
            admitted++;
        }
        return admitted;
    }
}
