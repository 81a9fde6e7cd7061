package dev.shardwire.wire.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frames;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxTest {
    @ParameterizedTest
    @CsvSource({"true, 0", "true, 1048576", "false, 1024", "false, 1048576"})
    void framesLeaveWholeAndInOrderAndNoMarkerIsEarly(boolean isService, int batchBytes) {
        Random random = new Random(1);
        Outbox outbox = new Outbox(isService, batchBytes);
        List<String> sent = new ArrayList<>();
        List<String> written = new ArrayList<>();
        for (int run = 0; run < 100; run++) {
            List<byte[]> parts = new ArrayList<>();
            for (int left = random.nextInt(5); left >= 0; left--) {
                int padding = random.nextInt(10) == 0
                        ? 65_536 * (1 + random.nextInt(3)) - random.nextInt(30)
                        : random.nextInt(random.nextBoolean() ? 9_000 : 200);
                List<String> frame = List.of(
                        "{\"n\":\"" + sent.size(), "0123456789".repeat(20_000).substring(0, padding), "\"}");
                frame.forEach(part -> parts.add(part.getBytes(UTF_8)));
                sent.add(String.join("", frame));
            }
            long bytes = parts.stream().mapToLong(part -> part.length).sum();
            if (run % 2 == 0) {
                outbox.addTexts(Texts.ofParts(parts.toArray(byte[][]::new), 3), bytes);
            } else {
                byte[][] tails = sent.subList(sent.size() - parts.size() / 3, sent.size()).stream()
                        .map(frame -> frame.substring(2).getBytes(UTF_8))
                        .toArray(byte[][]::new);
                outbox.addTexts(Texts.ofSharedTails("{\"".getBytes(UTF_8), tails), bytes);
            }
            int before = sent.size();
            outbox.addMarker(done -> assertThat(written.size()).isGreaterThanOrEqualTo(before));
        }

        int markersCalled = 0;
        int arrays = 0;
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        var decoded = new EmbeddedChannel(new WebSocket13FrameDecoder(false, false, 65_536));
        while (!outbox.isEmpty()) {
            List<WireSocket.Written> markers = new ArrayList<>();
            decoded.writeInbound(outbox.take(UnpooledByteBufAllocator.DEFAULT, markers));
            for (WebSocketFrame frame = decoded.readInbound(); frame != null; frame = decoded.readInbound()) {
                assertThat(frame.content().readableBytes()).isLessThanOrEqualTo(65_536);
                assertThat(frame instanceof ContinuationWebSocketFrame).isEqualTo(text.size() > 0);
                text.writeBytes(ByteBufUtil.getBytes(frame.content()));
                frame.release();
                if (frame.isFinalFragment()) {
                    Frames frames = Frames.trusted(text.toByteArray());
                    assertThat(frames.isArray() ? text.size() : 0).isLessThanOrEqualTo(batchBytes);
                    text.reset();
                    frames.list().forEach(one -> written.add(one.toString()));
                    arrays += frames.isArray() ? 1 : 0;
                }
            }
            markers.forEach(marker -> marker.accept(true));
            markersCalled += markers.size();
        }

        assertThat(written).isEqualTo(sent);
        assertThat(markersCalled).isEqualTo(100);
        assertThat(arrays > 0).isEqualTo(batchBytes > 0);
        assertThat(outbox.bytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 125, 126, 65_532, 65_533, 65_535, 65_536, 65_537})
    void aLoneTextLeavesWholeAndOnlyAServiceFramesItWithoutAMask(int size) {
        byte[] text = "x".repeat(size).getBytes(UTF_8);
        for (boolean isService : List.of(true, false)) {
            Outbox outbox = new Outbox(isService, 1 << 20);
            outbox.addTexts(Texts.ofParts(new byte[][] {text}, 1), size);
            var decoded = new EmbeddedChannel(
                    new WebSocket13FrameDecoder(!isService, false, 65_536), new WebSocketFrameAggregator(1 << 20));

            while (!outbox.isEmpty()) {
                decoded.writeInbound(outbox.take(UnpooledByteBufAllocator.DEFAULT, new ArrayList<>()));
            }

            TextWebSocketFrame frame = decoded.readInbound();
            assertThat(ByteBufUtil.getBytes(frame.content())).isEqualTo(text);
            frame.release();
        }
    }
}
