package dev.shardwire.gateway.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.BusPath;
import org.junit.jupiter.api.Test;

class TransientCopiesTest {
    private static final BusPath REALM = new BusPath("/realm");
    private static final BusPath GUILD = REALM.child("guild");
    private static final BusPath RAID = REALM.child("raid");

    private final TransientCopies copies = new TransientCopies();

    @Test
    void oneGroupBringsThemUntilItFallsSilentOrIsLeft() {
        assertThat(copies.passes(REALM, GUILD, 0)).isTrue();
        assertThat(copies.passes(REALM, RAID, 1)).isFalse();
        assertThat(copies.passes(RAID, RAID, 2)).isTrue();

        long later = TransientCopies.PATIENCE_NANOS + 1;
        assertThat(copies.passes(REALM, RAID, later)).isTrue();
        assertThat(copies.passes(REALM, GUILD, later)).isFalse();
        copies.forget(RAID);
        assertThat(copies.passes(REALM, GUILD, later)).isTrue();
    }
}
