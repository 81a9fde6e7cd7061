package dev.shardwire.gateway.packet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.gateway.communication.PacketFrame;
import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BagsTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final List<String> discards = new ArrayList<>();
    private final Bags bags = new Bags(
            new Bags.Caps(3, 600, 400, TIMEOUT),
            Serialized::isOpenedBy,
            (address, why) -> discards.add(address.id() + " " + why.code()));
    private long now;

    @Test
    void interleavedMessagesKeepTheirOwnPieces() {
        more(1, "^1a");
        more(2, "^1b");
        bags.add("another", packet(1, false, "^1c"), now);
        assertThat(last(2, "B")).isEqualTo("^1bB");
        assertThat(last(1, "A")).isEqualTo("^1aA");
        assertThat(discards).isEmpty();
    }

    @Test
    void anExpiredBagsIdIsBlockedThroughItsLastPacket() {
        more(1, "^1a");
        now += TIMEOUT.toNanos() - 1;
        bags.expire(now);
        more(1, "b");
        bags.expire(now + TIMEOUT.toNanos() - 1);
        assertThat(discards).isEmpty();
        bags.expire(now + TIMEOUT.toNanos());
        more(1, "c");
        assertThat(last(1, "d")).isNull();
        assertThat(discards).containsExactly("1 bag-expired");
        assertThat(bags.bytes()).isZero();
        assertThat(last(1, "next")).isEqualTo("next");
    }

    @Test
    void idsThatWrapOntoAnOpenBagSpliceNothing() {
        more(1, "^1stale");
        more(1, "^1fresh");
        assertThat(last(1, "!")).isEqualTo("^1fresh!");
        assertThat(discards).containsExactly("1 bag-abandoned");
    }

    @Test
    void aMessageMayReachItsLimitButNotPassIt() {
        for (int size = 399; size <= 401; size++) {
            more(size, "x".repeat(200));
            assertThat(last(size, "x".repeat(size - 200))).isEqualTo(size <= 400 ? "x".repeat(size) : null);
        }
        assertThat(discards).containsExactly("401 too-large");
    }

    @Test
    void bagsAreCappedInNumberAndBytesWhileOnePacketMessagesPass() {
        more(1, "x".repeat(200));
        more(2, "x".repeat(200));
        more(3, "x".repeat(199));
        more(4, "x");
        more(3, "x");
        assertThat(last(5, "alone")).isEqualTo("alone");
        assertThat(discards).containsExactly("4 bags-full");
        more(3, "x");
        assertThat(discards).containsExactly("4 bags-full", "3 bags-full");
        assertThat(last(1, "y")).hasSize(201);
    }

    @Test
    void endlessFirstPacketsOverrunTheConnection() {
        for (int id = 1; id <= 15; id++) {
            more(id, "^1");
        }
        assertThat(bags.isOverrun()).isFalse();
        more(16, "^1");
        assertThat(bags.isOverrun()).isTrue();
    }

    @Test
    void aPieceMayHave246BytesButNoMore() {
        assertThat(Packet.parse(packet(257, true, "x".repeat(245)).toBytes()).length())
                .isEqualTo(245);
        assertThat(Packet.parse(packet(257, true, "x".repeat(246)).toBytes()).length())
                .isEqualTo(246);
        assertThatThrownBy(() -> Packet.parse(packet(257, true, "x".repeat(247)).toBytes()))
                .hasMessageStartingWith("bad-packet");
    }

    @Test
    void randomFramesGiveAPacketOrANamedRefusalAndStayWithinTheCaps() {
        Random random = new Random(5);
        int parsed = 0;
        for (int i = 0; i < 50_000; i++) {
            byte[] frame = new byte[random.nextInt(random.nextBoolean() ? 10 : 270)];
            for (int at = 0; at < frame.length; at++) {
                frame[at] = (byte) random.nextInt(random.nextInt(10) == 0 ? 256 : 3);
            }
            try {
                PacketFrame read = PacketFrame.parse(frame);
                Packet packet = Packet.parse(read.packet());
                assertThat(new PacketFrame(read.priority(), read.peer(), packet.toBytes()).toBytes())
                        .isEqualTo(frame);
                bags.add(read.peer(), packet, now);
                parsed++;
            } catch (Refusal refusal) {
                assertThat(refusal.code()).isEqualTo("bad-packet");
            }
            assertThat(bags.count() <= 3 && bags.bytes() <= 600).isTrue();
        }
        assertThat(parsed).isGreaterThan(2_000);
    }

    private void more(int id, String piece) {
        assertThat(bags.add("target", packet(id, false, piece), now)).isNull();
    }

    private String last(int id, String piece) {
        Packets whole = bags.add("target", packet(id, true, piece), now);
        return whole == null ? null : new String(whole.joined(), UTF_8);
    }

    private static Packet packet(int id, boolean last, String piece) {
        return new Packet(id, last, piece.getBytes(UTF_8), 0, piece.length());
    }
}
