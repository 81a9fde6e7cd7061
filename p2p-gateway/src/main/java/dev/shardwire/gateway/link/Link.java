package dev.shardwire.gateway.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Post;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.WireSocket;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One connection to another gateway. It never sends anything twice: when it breaks, what is unanswered fails as
 * {@code link-lost} and the next message gets a new link.
 */
public final class Link implements Destination {
    private static final int OPEN_DEADLINE_MILLIS = 1_900;

    /** @param written called once the frame has left, or never will */
    private record Call(byte[] frame, CompletableFuture<Frame> answer, Runnable written) {}

    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Pool pool;
    private final Consumer<Link> onLost;
    private final List<Call> early = new ArrayList<>();
    private boolean lost;

    /** @param pool for posts and questions; a message comes with a lease of its own */
    Link(EventLoop loop, ReconnectingSocket.Target target, Pool pool, Consumer<Link> onLost) {
        this.loop = loop;
        this.pool = pool;
        this.onLost = onLost;
        socket = new ReconnectingSocket(loop, target, new Events());
    }

    void open() {
        socket.start();
        Runnable deadline = () -> {
            if (socket.socket() == null) {
                close();
            }
        };
        loop.schedule(deadline, OPEN_DEADLINE_MILLIS, MILLISECONDS);
    }

    void close() {
        if (!lost) {
            lost = true;
            socket.close();
            onLost.accept(this);
            takeEarly().forEach(this::start);
        }
    }

    @Override
    public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
        request(LinkFrames.of(message), () -> {}).whenComplete((ok, failure) -> {
            if (failure == null) {
                outcome.accept(new Outcome.Delivered(String.valueOf(ok.text("id"))));
            } else {
                Outcome.Failed failed = Outcome.failed(failure);
                outcome.accept(failed.refusal().code().equals(LinkFrames.NOT_HERE) ? new Outcome.NotHere() : failed);
            }
        });
    }

    public CompletableFuture<MessageStatus> send(Post post) {
        return requestStatus(post.request().envelope().sender(), LinkFrames.of(post));
    }

    public CompletableFuture<MessageStatus> status(String sender, String id) {
        return requestStatus(sender, Json.frame("status", new LinkFrames.Status(sender, id)));
    }

    /** Once it is written, the other gateway's bounds cover it. */
    private CompletableFuture<MessageStatus> requestStatus(String sender, byte[] frame) {
        Lease lease = pool.tryLease(sender, frame.length + PeerMessage.OVERHEAD_BYTES);
        if (lease == null) {
            return CompletableFuture.failedFuture(
                    Outcome.queueFull("The link to another gateway is behind.").refusal());
        }
        return request(frame, lease::release).thenApply(ok -> ok.read(MessageStatus.class));
    }

    private CompletableFuture<Frame> request(byte[] frame, Runnable written) {
        Call call = new Call(frame, new CompletableFuture<>(), written);
        start(call);
        return call.answer;
    }

    private void start(Call call) {
        WireSocket open = socket.socket();
        if (lost) {
            call.written.run();
            call.answer.completeExceptionally(linkLost());
        } else if (open == null) {
            early.add(call);
        } else {
            transmit(call.frame, call.answer);
            Runnable written = call.written;
            open.whenWritten(left -> written.run());
        }
    }

    private void transmit(byte[] frame, CompletableFuture<Frame> answer) {
        socket.request(frame).whenComplete((ok, failure) -> {
            WireSocket open = socket.socket();
            if (failure == null) {
                answer.complete(ok);
            } else {
                boolean broke = (open == null || !open.isOpen())
                        && Outcome.failed(failure).refusal().isUnavailable();
                answer.completeExceptionally(broke ? linkLost() : failure);
            }
        });
    }

    private List<Call> takeEarly() {
        List<Call> taken = List.copyOf(early);
        early.clear();
        return taken;
    }

    private static Refusal linkLost() {
        return Outcome.linkLost("The link to another gateway broke.").refusal();
    }

    private final class Events implements ReconnectingSocket.Listener {
        @Override
        public void onOpen() {
            takeEarly().forEach(Link.this::start);
        }

        @Override
        public void onFrame(Frame frame) {
            // The other gateway only answers.
        }

        @Override
        public void onClose(CloseReason reason) {
            close();
        }
    }
}
