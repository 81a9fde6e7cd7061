package dev.shardwire.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import java.net.URI;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.WebsocketServerSpec;

/** A service that says only what the test tells it to, so that a test fixes the order of every frame and fault. */
public final class ScriptedService implements AutoCloseable {
    private static final int MAX_TEXT_BYTES = 4 << 20;

    private final BlockingQueue<Socket> opened = new LinkedBlockingQueue<>();
    private final DisposableServer server = HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) -> response.sendWebsocket(
                    (in, out) -> {
                        AtomicReference<Channel> channel = new AtomicReference<>();
                        in.withConnection(connection -> channel.set(connection.channel()));
                        Socket socket = new Socket(requireNonNull(channel.get()), request.uri());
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

    public URI url() {
        return URI.create("http://127.0.0.1:" + server.port());
    }

    public Socket accept() throws InterruptedException {
        Socket socket = opened.poll(20, SECONDS);
        if (socket == null) {
            throw new AssertionError("No connection came.");
        }
        return socket;
    }

    /** Whether no connection comes in the time that a client takes to dial again, with room to spare. */
    public boolean staysAlone() throws InterruptedException {
        return opened.poll(300, MILLISECONDS) == null;
    }

    @Override
    public void close() {
        server.disposeNow();
    }

    /** Frames are written with single quotes, which are sent as double ones. */
    public static final class Socket {
        private final BlockingQueue<Frame> received = new LinkedBlockingQueue<>();
        private final long openedAtNanos = System.nanoTime();
        private final Channel channel;
        private final String uri;

        private Socket(Channel channel, String uri) {
            this.channel = channel;
            this.uri = uri;
        }

        /** The values of a parameter of the handshake. */
        public List<String> query(String name) {
            return new QueryStringDecoder(uri).parameters().getOrDefault(name, List.of());
        }

        /** The client's next frame, which must be of this type. */
        public Frame expect(String type) throws InterruptedException {
            Frame frame = received.poll(20, SECONDS);
            if (frame == null || !frame.type().equals(type)) {
                throw new AssertionError("Expected a frame of the type " + type + ", and got " + frame);
            }
            return frame;
        }

        public void ok(Frame request, String... fields) {
            String more = fields.length == 0 ? "" : "," + String.join(",", fields);
            send("{'type':'ok','ref':%d%s}".formatted(request.integer("ref", 0), more));
        }

        public void refuse(Frame request, int status, String code) {
            send("{'type':'error','ref':%d,'status':%d,'code':'%s','detail':'No.'}"
                    .formatted(request.integer("ref", 0), status, code));
        }

        public void refuseIn(int partition, Frame request) {
            send("{'type':'error','ref':%d,'status':503,'code':'unavailable','detail':'No.','partition':%d}"
                    .formatted(request.integer("ref", 0), partition));
        }

        public void send(String frame) {
            channel.writeAndFlush(new TextWebSocketFrame(frame.replace('\'', '"')));
        }

        /** The service's clock, which is far from any of the client's. */
        public long nowMs() {
            return 7_000_000 + NANOSECONDS.toMillis(System.nanoTime() - openedAtNanos);
        }

        public void drop() {
            channel.close();
        }

        public void close(int code) {
            channel.writeAndFlush(new CloseWebSocketFrame(code, ""));
        }

        public boolean isOpen() {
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
