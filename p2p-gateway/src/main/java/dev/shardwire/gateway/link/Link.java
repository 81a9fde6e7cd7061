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
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One connection to another gateway. It never sends anything twice: when it breaks, what is unanswered fails as
 * {@code link-lost} and the next message gets a new link.
 */
public final class Link implements Destination {
    private static final int OPEN_DEADLINE_MILLIS = 1_900;

    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Pool pool;
    private final Consumer<Link> onLost;

    /** The requests that wait for the socket to open, in order. */
    private final Queue<Runnable> early = new ArrayDeque<>();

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
            startEarly();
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

    private CompletableFuture<MessageStatus> requestStatus(String sender, byte[] frame) {
        return ask(sender, frame).thenApply(ok -> ok.read(MessageStatus.class));
    }

    /** It takes of the owner's share until it is written, from when on the other gateway's bounds cover it. */
    CompletableFuture<Frame> ask(String owner, byte[] frame) {
        Lease lease = pool.tryLease(owner, frame.length + PeerMessage.OVERHEAD_BYTES);
        if (lease == null) {
            return CompletableFuture.failedFuture(
                    Outcome.queueFull("The link to another gateway is behind.").refusal());
        }
        return request(frame, lease::release);
    }

    /** @param written called once the frame has left, or never will */
    private CompletableFuture<Frame> request(byte[] frame, Runnable written) {
        WireSocket open = socket.socket();
        if (lost) {
            written.run();
            return CompletableFuture.failedFuture(linkLost());
        }
        if (open == null) {
            return CompletableFuture.supplyAsync(() -> request(frame, written), early::add)
                    .thenCompose(answer -> answer);
        }
        CompletableFuture<Frame> answer = socket.request(frame);
        open.whenWritten(left -> written.run());
        return answer.exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                !open.isOpen() && Outcome.failed(failure).refusal().isUnavailable() ? linkLost() : failure));
    }

    private void startEarly() {
        while (!early.isEmpty()) {
            early.remove().run();
        }
    }

    private static Refusal linkLost() {
        return Outcome.linkLost("The link to another gateway broke.").refusal();
    }

    private final class Events implements ReconnectingSocket.Listener {
        @Override
        public void onOpen() {
            startEarly();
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
