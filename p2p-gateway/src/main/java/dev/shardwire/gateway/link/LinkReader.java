package dev.shardwire.gateway.link;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.access.SendReader;
import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Post;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.gateway.delivery.Stamp;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.packet.Packet;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Checks the requests that come over a link. */
@Component
public record LinkReader(
        Limits limits, PeerAccess access, SendReader sends, StructureLayer structures, StampClock clock) {
    /** The other gateway has measured the value, so it is not read here. */
    public PeerMessage object(Frame frame) {
        var delivery = frame.asWithoutData(LinkFrames.Delivery.class);
        LinkFrames.Value value = delivery.value();
        RawJson data = frame.raw("data");
        if (value == null || data == null) {
            throw Refusal.missing(value == null ? "value" : "data");
        }
        Structure structure = new Structure(Structure.prefixOf(value.prefix(), limits), data);
        return messageOf(delivery, value.packetId(), Contents.measured(structure, value.bytes(), structures));
    }

    public PeerMessage packets(Frame frame) {
        var delivery = frame.as(LinkFrames.Delivery.class);
        List<byte[]> packets = requireNonNullElse(delivery.packets(), List.of());
        Packets whole = Packets.of(packets.stream().map(Packet::parse).toList());
        return messageOf(delivery, whole.id(), new Contents.AsPackets(whole, structures));
    }

    public Post post(Caller caller, Frame frame) {
        var post = frame.as(LinkFrames.Posted.class);
        if (post.message() == null) {
            throw Refusal.missing("message");
        }
        Frame fields = Frames.trusted(post.message().bytes()).single();
        SendRequest asked = sends.read(caller, access.peer("sender", post.sender()), fields);
        return new Post(
                new SendRequest(asked.envelope().sentAs(checked(post.sequence()), rightsOf(post)), asked.structure()),
                requireNonNullElse(post.throttle(), ThrottleMode.DEFAULT),
                requireNonNullElse(post.latestStamp(), clock.limit()),
                post.waitMs());
    }

    private PeerMessage messageOf(LinkFrames.Delivery delivery, int packetId, Contents contents) {
        Envelope envelope = new Envelope(
                access.peer("sender", delivery.sender()),
                access.peer("target", delivery.target()),
                requireNonNullElse(delivery.priority(), Priority.BULK),
                requireNonNullElse(delivery.via(), Interface.NETWORK),
                delivery.key() == null ? null : limits.name("key", delivery.key()),
                checked(delivery.sequence()),
                Rights.PLAYER);
        long now = clock.nowMicros();
        Stamp stamp = requireNonNullElse(delivery.stamp(), new Stamp(now, now));
        return new PeerMessage(limits.name("id", delivery.id()), envelope, packetId, contents, stamp);
    }

    private @Nullable Sequence checked(@Nullable Sequence given) {
        return given == null ? null : new Sequence(limits.name("session", given.session()), given.seq(), given.after());
    }

    private static Rights rightsOf(LinkFrames.Posted post) {
        Rights rights = requireNonNullElse(post.rights(), Rights.PLAYER);
        if (rights.throttle() != null && rights.throttle() < 0) {
            throw Refusal.badRequest("'rights.throttle' must not be negative.");
        }
        return rights;
    }
}
