package dev.shardwire.gateway.socket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.web.replica.LimitSettings;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class UnwrittenTest {
    private static final int MIB = 1 << 20;

    private final Binder defaults = new Binder(new MapConfigurationPropertySource());
    private final Unwritten unwritten = new Unwritten(
            defaults.bindOrCreate("shardwire.gateway", GatewaySettings.class),
            defaults.bindOrCreate("shardwire.limits", LimitSettings.class));

    @Test
    void socketsThatAreBehindAreRefusedFirstAndSmallMessagesLast() {
        assertThat(admittedOf(MIB, MIB)).isEqualTo(20);
        assertThat(unwritten.pageRoomBytes()).isGreaterThan(4 * MIB);
        assertThat(unwritten.pageRoomBytes(MIB)).isEqualTo(16 * 1024);
        assertThat(admittedOf(MIB, 0)).isEqualTo(20);
        assertThat(unwritten.pageRoomBytes()).isEqualTo(16 * 1024);
        assertThat(unwritten.admits(1000, 0)).isTrue();
        assertThat(unwritten.admits(1000, MIB)).isFalse();
        unwritten.release(30 * MIB);
        assertThat(unwritten.admits(MIB, MIB)).isTrue();
    }

    @Test
    void aSocketIsRefusedMessagesLongBeforeItWouldBeClosed() {
        assertThat(unwritten.admits(MIB, 8 * MIB - 1)).isTrue();
        assertThat(unwritten.admits(1, 8 * MIB)).isFalse();
        assertThat(unwritten.share(new Object(), 1, 8 * MIB)).isFalse();
    }

    @Test
    void aGroupMessageCountsOnceUntilItsLastMemberHasIt() {
        Object frames = new Object();
        for (int member = 0; member < 100; member++) {
            assertThat(unwritten.share(frames, MIB, 0)).isTrue();
        }
        for (int member = 1; member < 100; member++) {
            unwritten.unshare(frames, MIB);
        }
        assertThat(admittedOf(MIB, 0)).isEqualTo(39);
        unwritten.unshare(frames, MIB);
        assertThat(admittedOf(MIB, 0)).isEqualTo(1);
    }

    private int admittedOf(int messageBytes, int behindBytes) {
        int admitted = 0;
        while (admitted < 100 && unwritten.admits(messageBytes, behindBytes)) {
            unwritten.take(messageBytes);
            admitted++;
        }
        return admitted;
    }
}
