package dev.shardwire.naming.dns;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.naming.dns.Response.Packet;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.dns.DatagramDnsQuery;
import io.netty.handler.codec.dns.DatagramDnsQueryDecoder;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DefaultDnsRecordDecoder;
import io.netty.handler.codec.dns.DnsQuery;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordDecoder;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.TcpDnsQueryDecoder;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Listens on UDP and TCP. It reads queries and writes answers on a thread of its own, but each query for a service also
 * posts one short task to the state loop.
 */
final class DnsServer implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(DnsServer.class);
    private static final int MAX_QUERY_BYTES = 2_048;
    private static final int IDLE_SECONDS = 10;

    // Roughly what the objects behind each weigh.
    private static final int QUERY_BYTES = 1_024;
    private static final int CONNECTION_BYTES = 8_192;

    /** No answer depends on a record's data, so none of a packet's buffer is kept. */
    private static final DnsRecordDecoder WITHOUT_DATA = new DefaultDnsRecordDecoder() {
        @Override
        protected DnsRecord decodeRecord(
                String name, DnsRecordType type, int dnsClass, long timeToLive, ByteBuf in, int offset, int length) {
            return new DefaultDnsRawRecord(name, type, dnsClass, timeToLive, Unpooled.EMPTY_BUFFER);
        }
    };

    private final Pool memory;
    private final Map<Outcome, Counter> queries = new EnumMap<>(Outcome.class);
    private @Nullable EventLoopGroup thread;

    /** @param memory for connections, queries and unsent answers, shared by client address */
    DnsServer(Pool memory, MeterRegistry meters) {
        this.memory = memory;
        for (Outcome outcome : Outcome.values()) {
            String label = outcome.name().toLowerCase(Locale.ROOT).replace('_', '-');
            queries.put(outcome, meters.counter("shardwire.naming.dns.queries", "outcome", label));
        }
    }

    /** @param zoneOn makes the zone, which is to write its answers on the given thread */
    void listen(InetSocketAddress address, Function<Scheduler, Zone> zoneOn) {
        EventLoopGroup group =
                new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("dns", true), NioIoHandler.newFactory());
        thread = group;
        Zone zone = zoneOn.apply(Schedulers.fromExecutor(group));
        Bootstrap udp = new Bootstrap()
                .group(group)
                .channel(NioDatagramChannel.class)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(new DatagramDnsQueryDecoder(WITHOUT_DATA), new Answerer(zone, false));
                    }
                });
        ServerBootstrap tcp = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accept(channel, zone);
                    }
                });
        requireBound(udp.bind(address), "UDP", address);
        requireBound(tcp.bind(address), "TCP", address);
        log.info("DNS listens on {}", NetUtil.toSocketAddressString(address));
    }

    @Override
    public void close() {
        if (thread != null) {
            thread.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(1, SECONDS);
        }
    }

    private void requireBound(ChannelFuture binding, String protocol, InetSocketAddress address) {
        if (!binding.awaitUninterruptibly().isSuccess()) {
            close();
            throw new InvalidConfigurationPropertyValueException(
                    "shardwire.dns.port",
                    address.getPort(),
                    "DNS cannot listen on %s at %s: %s. Stop what listens there, or choose another port."
                            .formatted(
                                    protocol,
                                    NetUtil.toSocketAddressString(address),
                                    binding.cause().getMessage()));
        }
    }

    private void accept(Channel channel, Zone zone) {
        Lease lease = memory.tryLease(((InetSocketAddress) channel.remoteAddress()).getAddress(), CONNECTION_BYTES);
        if (lease == null) {
            count(Outcome.DROPPED);
            channel.close();
            return;
        }
        channel.closeFuture().addListener(closed -> lease.release());
        // Behind the decoder, only a whole query keeps the connection open.
        channel.pipeline()
                .addLast(
                        new TcpDnsQueryDecoder(WITHOUT_DATA, MAX_QUERY_BYTES),
                        new ReadTimeoutHandler(IDLE_SECONDS),
                        new Answerer(zone, true));
    }

    private void count(Outcome outcome) {
        requireNonNull(queries.get(outcome)).increment();
    }

    private final class Answerer extends SimpleChannelInboundHandler<DnsQuery> {
        private final Zone zone;
        private final boolean isTcp;

        Answerer(Zone zone, boolean isTcp) {
            this.zone = zone;
            this.isTcp = isTcp;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, DnsQuery message) {
            InetSocketAddress client = message instanceof DatagramDnsQuery datagram
                    ? datagram.sender()
                    : (InetSocketAddress) ctx.channel().remoteAddress();
            Query query = Query.of(message);
            Mono<Packet> answer = Mono.defer(() -> zone.answer(query, isTcp ? Query.MAX_TCP_BYTES : query.udpBytes()));
            Lease waiting = memory.tryLease(client.getAddress(), QUERY_BYTES);
            if (waiting == null) {
                drop(ctx);
                return;
            }
            answer.doOnTerminate(waiting::release).subscribe(packet -> send(ctx, client, packet), failure -> {
                // Otherwise the replica is stopping.
                if (!(failure instanceof RejectedExecutionException)) {
                    log.error("A DNS query failed unexpectedly", failure);
                }
                drop(ctx);
            });
        }

        /** What cannot be read gets no answer. It may be another server's response, and the two would never stop. */
        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            if (cause instanceof DecoderException) {
                count(Outcome.MALFORMED);
            }
            if (isTcp) {
                ctx.close();
            }
        }

        private void send(ChannelHandlerContext ctx, InetSocketAddress client, Packet packet) {
            byte[] bytes = packet.bytes();
            Lease unsent = memory.tryLease(client.getAddress(), QUERY_BYTES + bytes.length);
            if (unsent == null) {
                drop(ctx);
                return;
            }
            count(packet.outcome());
            Object message = isTcp
                    ? Unpooled.wrappedBuffer(
                            ByteBuffer.allocate(Short.BYTES)
                                    .putShort((short) bytes.length)
                                    .array(),
                            bytes)
                    : new DatagramPacket(Unpooled.wrappedBuffer(bytes), client);
            ctx.writeAndFlush(message).addListener(written -> unsent.release());
        }

        private void drop(ChannelHandlerContext ctx) {
            count(Outcome.DROPPED);
            if (isTcp) {
                ctx.close();
            }
        }
    }
}
