package dev.shardwire.bus.relay;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.delivery.TransientFanOut;
import dev.shardwire.bus.delivery.TransientFanOut.Loss;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.socket.LowPriority;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/** A partition's transient messages: to the subscribers here, to the other routers, and from them. */
final class Transients {
    private record Shared(Target target, Attributes attributes, String publisher) {}

    /** @param shapedAt the log entry that its sender's trees were at */
    private record Received(Records records, long shapedAt, Lease lease) {}

    private final Relay.Host host;
    private final Relay.Common common;
    private final Peers peers;
    private final Directory directory;
    private final Responders responders;
    private final TransientFanOut fanOut;
    /** Reading outpaces delivering, so that a flood overflows here and does not make Redis cut the link. */
    private final Queue<Received> received = new ArrayDeque<>();

    Transients(Relay.Host host, Relay.Common common, Peers peers, Directory directory, Responders responders) {
        this.directory = directory;
        this.responders = responders;
        this.host = host;
        this.common = common;
        this.peers = peers;
        fanOut = new TransientFanOut(host.dispatcher(), common.waiting(), common.meters()::lost);
    }

    void publish(Target target, TransientMessage message, Runnable done) {
        common.meters().published();
        fanOut.deliver(message);
        Link link = peers.link();
        Collection<Responder> members = directory.nextOfEachShare(message.envelope());
        if (!members.isEmpty()) {
            share(message, members);
        }
        if (peers.isAlone()) {
            done.run();
        } else if (link == null) {
            common.meters().lost(Loss.REDIS_AWAY);
            done.run();
        } else {
            Outbox.Batch batch = link.outbox.to(Link.MESSAGES);
            batch.then(receivers -> {
                if (receivers == Outbox.Sent.UNKNOWN) {
                    common.meters().lost(Loss.REDIS_AWAY);
                }
                done.run();
            });
            write(batch, target, message);
        }
    }

    void receiveShared(Records in) {
        var envelope = new Envelope(in.text(), new BusPath(in.text()), 0, new Audience.Buses(List.of()));
        var message = new TransientMessage(envelope, in.attributes(), null, in.value());
        for (long left = in.number(); left > 0; left--) {
            handShared(in.number(), message);
        }
    }

    void receive(Peer from, Records records, long shapedAt) {
        Lease lease = common.received().tryLease(from, records.size());
        if (lease == null) {
            read(records, message -> common.meters().lost(Loss.SLOW_ROUTER));
            return;
        }
        received.add(new Received(records, shapedAt, lease));
        if (received.size() == 1) {
            scheduleNext();
        }
    }

    /** Another router gets one copy, however many of the members it has. */
    private void share(TransientMessage message, Collection<Responder> members) {
        Map<Peer, List<Long>> idsByPeer = new HashMap<>();
        for (Responder member : members) {
            if (member.peer == null) {
                handShared(member.id, message);
            } else {
                idsByPeer
                        .computeIfAbsent(member.peer, first -> new ArrayList<>())
                        .add(member.id);
            }
        }
        idsByPeer.forEach((peer, ids) -> {
            // A peer is present only while there is a link.
            Records out = requireNonNull(peers.link())
                    .outbox
                    .to(peer.channel)
                    .records
                    .put(Records.Kind.SHARED)
                    .put(message.envelope().topic())
                    .put(message.envelope().sender().text())
                    .put(message.attributes())
                    .put(message.data())
                    .put(ids.size());
            ids.forEach(out::put);
        });
    }

    private void handShared(long memberId, TransientMessage message) {
        if (!responders.handShared(memberId, message)) {
            common.meters().lost(Loss.SLOW_READER);
        }
    }

    /** A message may have overtaken the log entry that created or moved its bus. */
    private void scheduleNext() {
        Runnable next = () -> LowPriority.execute(common.loop().eventLoop(), this::deliverNext);
        if (received.element().shapedAt > host.dispatcher().state().lastEntry()) {
            host.current().whenComplete((state, failure) -> next.run());
        } else {
            next.run();
        }
    }

    private void deliverNext() {
        Received batch = received.remove();
        batch.lease.release();
        if (!received.isEmpty()) {
            scheduleNext();
        }
        boolean areTreesBehind = batch.shapedAt > host.dispatcher().state().lastEntry();
        read(batch.records, areTreesBehind ? message -> common.meters().lost(Loss.REDIS_AWAY) : fanOut::deliver);
    }

    private static void write(Outbox.Batch batch, Target target, TransientMessage message) {
        TransientMessage.Slot slot = message.slot();
        var shared = new Shared(target, message.attributes(), slot == null ? "" : slot.publisher());
        if (!shared.equals(batch.envelope)) {
            batch.envelope = shared;
            batch.records
                    .put(Records.Kind.ENVELOPE)
                    .put(target.sender().id())
                    .put(target.withinId())
                    .put(target.envelope().topic())
                    .put(shared.attributes)
                    .put(shared.publisher);
        }
        batch.records
                .put(Records.Kind.MESSAGE)
                .put(slot == null ? "" : slot.name())
                .put(message.data());
    }

    private void read(Records in, Consumer<TransientMessage> action) {
        Forest forest = host.dispatcher().state().forest();
        Envelope envelope = null;
        Attributes attributes = Attributes.NONE;
        String publisher = "";
        while (in.hasMore()) {
            if (in.kind() == Records.Kind.ENVELOPE) {
                envelope = Target.envelope(forest, in.text(), in.text(), in.text());
                attributes = in.attributes();
                publisher = in.text();
                continue;
            }
            String name = in.text();
            byte[] data = in.value();
            if (envelope != null) {
                var slot = name.isEmpty() ? null : new TransientMessage.Slot(publisher, name);
                action.accept(new TransientMessage(envelope, attributes, slot, data));
            }
        }
    }
}
