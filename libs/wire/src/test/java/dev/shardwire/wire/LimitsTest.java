package dev.shardwire.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
    private final Limits limits = Limits.DEFAULT;

    @Test
    void namesAreComparedAfterNfc() {
        assertThat(limits.name("id", "E\u0301owyn of Rohan")).isEqualTo("Éowyn of Rohan");
    }

    @Test
    void theLimitCountsBytes() {
        assertThat(limits.name("id", "x".repeat(128))).hasSize(128);
        assertThat(limits.name("id", "e\u0301".repeat(64))).hasSize(64);
        assertThatThrownBy(() -> limits.name("id", "x".repeat(129))).hasMessageContaining("not 129");
        assertThatThrownBy(() -> limits.name("id", "é".repeat(65))).hasMessageContaining("not 130");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " a", "a ", "a\u00a0", "a\nb", "a\u0000", "\ufeffa", "a\u200bb", "a\ud800", "a\u2028b"})
    void aNameThatCannotBeSeenAsItIsGetsARefusalOnOneLine(String name) {
        assertThatThrownBy(() -> limits.name("id", name))
                .isInstanceOf(Refusal.class)
                .hasMessageMatching("bad-request: 'id' .*");
    }

    @Test
    void laterEpochsSortHigher() {
        assertThat(Epoch.of(0x1000, 0)).isGreaterThan(Epoch.of(0xfff, -1));
        assertThat(Epoch.of(1234, -1).startMillis()).isEqualTo(1234);
    }
}
