package dev.shardwire.gateway.link;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.Order;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.delivery.Parcel;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.WireSocket;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to another gateway. It never sends anything twice: when it breaks, what is unanswered fails as
 * {@code link-lost} and the next message gets a new link.
 */
public final class Link implements Destination {
    private static final int OPEN_DEADLINE_MILLIS = 1_900;
    private static final long MAX_UNSENT_BYTES = 24 << 20;

    private record Early(byte[] frame, CompletableFuture<Frame> answer) {}

    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Consumer<Link> onLost;
    private final List<Early> early = new ArrayList<>();
    private long earlyBytes;
    private boolean lost;

    Link(EventLoop loop, ReconnectingSocket.Target target, Consumer<Link> onLost) {
        this.loop = loop;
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
            takeEarly().forEach(request -> request.answer.completeExceptionally(linkLost()));
        }
    }

    @Override
    public void deliver(Parcel parcel, Consumer<Outcome> outcome) {
        Envelope to = parcel.envelope();
        List<byte[]> packets = parcel.packets().toBytes();
        var delivery = new LinkFrames.Delivery(parcel.id(), to.sender(), to.target(), to.priority(), to.key(), packets);
        request(Json.frame("packets", delivery)).whenComplete((ok, failure) -> {
            if (failure == null) {
                outcome.accept(new Outcome.Delivered(String.valueOf(ok.text("id"))));
            } else {
                Outcome.Failed failed = Outcome.failed(failure);
                outcome.accept(failed.refusal().code().equals(LinkFrames.NOT_HERE) ? new Outcome.NotHere() : failed);
            }
        });
    }

    public CompletableFuture<MessageStatus> send(Order order, Pace pace, @Nullable Long waitMillis) {
        Envelope to = order.envelope();
        var fields = new LinkFrames.SendFields(
                to.target(),
                order.structure().prefix(),
                order.structure().data(),
                to.priority(),
                order.via(),
                to.key());
        return requestStatus("post", new LinkFrames.Post(to.sender(), pace, waitMillis, RawJson.of(fields)));
    }

    public CompletableFuture<MessageStatus> status(String sender, String id) {
        return requestStatus("status", new LinkFrames.Status(sender, id));
    }

    private CompletableFuture<MessageStatus> requestStatus(String type, Object fields) {
        return request(Json.frame(type, fields)).thenApply(ok -> ok.read(MessageStatus.class));
    }

    private CompletableFuture<Frame> request(byte[] frame) {
        WireSocket open = socket.socket();
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        if (lost) {
            answer.completeExceptionally(linkLost());
        } else if ((open == null ? earlyBytes : open.unsentBytes()) > MAX_UNSENT_BYTES) {
            answer.completeExceptionally(
                    Outcome.queueFull("The link to another gateway is behind.").refusal());
        } else if (open == null) {
            early.add(new Early(frame, answer));
            earlyBytes += frame.length;
        } else {
            transmit(frame, answer);
        }
        return answer;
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

    private List<Early> takeEarly() {
        List<Early> taken = List.copyOf(early);
        early.clear();
        earlyBytes = 0;
        return taken;
    }

    private static Refusal linkLost() {
        return Outcome.linkLost("The link to another gateway broke.").refusal();
    }

    private final class Events implements ReconnectingSocket.Listener {
        @Override
        public void onOpen() {
            takeEarly().forEach(request -> transmit(request.frame, request.answer));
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
