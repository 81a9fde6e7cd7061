package dev.shardwire.bus.mqtt.client;

import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.mqtt.session.SessionState;
import dev.shardwire.server.web.problem.Drops;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;

/** Carries out the packets of a client that has logged in. */
public final class Client {
    /** Packets of one kind run together, unless it is {@link #ALONE}. One of another kind waits until they are answered. */
    public enum Turn {
        LOGGED,
        TRANSIENT,
        ALONE
    }

    private final Context context;
    private final InFlight inFlight;
    private final Responding responding;
    private final Subscriptions subscriptions;
    private final Publisher publisher;

    public Client(Context context, BitSet received) {
        this.context = context;
        inFlight = new InFlight(context);
        responding = new Responding(context, inFlight);
        subscriptions = new Subscriptions(context, inFlight, responding);
        publisher = new Publisher(context, responding, received);
    }

    public static void expectDrops(Drops drops) {
        drops.expect(InFlight.TOO_LARGE);
    }

    /** Completes once the session's subscriptions hold again. */
    public CompletableFuture<?> resume(SessionState state) {
        if (!state.isPresent()) {
            return CompletableFuture.completedFuture(true);
        }
        inFlight.resume(state.sent());
        return subscriptions.resume(state.filters());
    }

    /** It takes no turn, since other packets may be waiting for the room that it makes. */
    public void acknowledge(Packet.Ack ack) {
        inFlight.acknowledge(ack);
    }

    public Turn turnOf(Packet packet) {
        if (packet instanceof Packet.Publish publish && publisher.joinsLogged(publish)) {
            return publish.message().needsTheLog() ? Turn.LOGGED : Turn.TRANSIENT;
        } else if (packet instanceof Packet.Reply reply && reply.message().qos() == 0) {
            return Turn.TRANSIENT;
        }
        return packet instanceof Packet.Release release && publisher.joinsLogged(release) ? Turn.LOGGED : Turn.ALONE;
    }

    /** Completes once it has been answered. If it fails or throws, the connection must end. */
    public CompletableFuture<?> start(Packet packet) {
        if (packet instanceof Packet.Publish publish) {
            return publisher.publish(publish);
        } else if (packet instanceof Packet.Reply reply) {
            return publisher.reply(reply);
        } else if (packet instanceof Packet.Refused refused) {
            return publisher.refuse(refused.packetId(), refused.qos(), refused.why());
        } else if (packet instanceof Packet.Release release) {
            return publisher.release(release);
        } else if (packet instanceof Packet.Subscribe subscribe) {
            return subscriptions.subscribe(subscribe);
        } else if (packet instanceof Packet.Unsubscribe unsubscribe) {
            return subscriptions.unsubscribe(unsubscribe);
        } else if (packet instanceof Packet.Ack ack) {
            acknowledge(ack);
        } else {
            context.output().send(Packets.pingResponse());
        }
        return CompletableFuture.completedFuture(true);
    }

    public void close() {
        context.output().close();
        subscriptions.close();
        responding.close();
    }
}
