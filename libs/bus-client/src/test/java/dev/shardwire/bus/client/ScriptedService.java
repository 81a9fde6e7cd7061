package dev.shardwire.bus.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import java.net.URI;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.WebsocketServerSpec;

/** A service that says only what the test tells it to, so that a test fixes the order of every frame and fault. */
final class ScriptedService implements AutoCloseable {
    private static final int MAX_TEXT_BYTES = 4 << 20;

    private final BlockingQueue<Socket> opened = new LinkedBlockingQueue<>();
    private final DisposableServer server = HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) -> response.sendWebsocket(
                    (in, out) -> {
                        Socket socket = new Socket();
                        in.withConnection(connection -> socket.channel = connection.channel());
                        opened.add(socket);
                        return in.aggregateFrames(MAX_TEXT_BYTES)
                                .receive()
                                .asByteArray()
                                .doOnNext(socket::onText)
                                .then();
                    },
                    WebsocketServerSpec.builder()
                            .maxFramePayloadLength(MAX_TEXT_BYTES)
                            .build()))
            .bindNow();

    URI url() {
        return URI.create("http://127.0.0.1:" + server.port());
    }

    Socket accept() throws InterruptedException {
        Socket socket = opened.poll(20, SECONDS);
        assertThat(socket).as("a connection").isNotNull();
        return socket;
    }

    @Override
    public void close() {
        server.disposeNow();
    }

    /** Frames are written with single quotes, which are sent as double ones. */
    static final class Socket {
        private final BlockingQueue<Frame> received = new LinkedBlockingQueue<>();
        private final long openedAtNanos = System.nanoTime();
        private Channel channel;

        /** The client's next frame, which must be of this type. */
        Frame expect(String type) throws InterruptedException {
            Frame frame = received.poll(20, SECONDS);
            assertThat(frame).as(type).isNotNull().extracting(Frame::type).isEqualTo(type);
            return frame;
        }

        void ok(Frame request, String... fields) {
            String more = fields.length == 0 ? "" : "," + String.join(",", fields);
            send("{'type':'ok','ref':%d%s}".formatted(request.integer("ref", 0), more));
        }

        void refuse(Frame request, int status, String code) {
            send("{'type':'error','ref':%d,'status':%d,'code':'%s','detail':'No.'}"
                    .formatted(request.integer("ref", 0), status, code));
        }

        void refuseIn(int partition, Frame request) {
            send("{'type':'error','ref':%d,'status':503,'code':'unavailable','detail':'No.','partition':%d}"
                    .formatted(request.integer("ref", 0), partition));
        }

        void send(String frame) {
            channel.writeAndFlush(new TextWebSocketFrame(frame.replace('\'', '"')));
        }

        /** The service's clock, which is far from any of the client's. */
        long nowMs() {
            return 7_000_000 + NANOSECONDS.toMillis(System.nanoTime() - openedAtNanos);
        }

        void drop() {
            channel.close();
        }

        boolean isOpen() {
            return channel.isOpen();
        }

        private void onText(byte[] text) {
            for (Frame frame : Frames.trusted(text).list()) {
                if (frame.type().equals("ping")) {
                    send("{'type':'pong','ref':%d,'nowMs':%d}".formatted(frame.integer("ref", 0), nowMs()));
                } else {
                    received.add(frame);
                }
            }
        }
    }
}
