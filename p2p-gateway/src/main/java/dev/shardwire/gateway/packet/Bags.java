package dev.shardwire.gateway.packet;

import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished messages of one connection. Not thread-safe.
 *
 * <p>Packets are not numbered, so the rest of a discarded message would look like a new, shorter one. Its id is
 * therefore blocked through its last packet. Each discarded message is reported once.
 */
public final class Bags {
    /** @param idleTimeout how long a bag waits for its next packet */
    public record Caps(int maxBags, int maxBytes, int maxMessageBytes, Duration idleTimeout) {}

    /** One sender may use an id towards several targets at once. */
    public record Address(String target, int id) {}

    private static final int BLOCKED_IDS_PER_BAG = 4;

    private final Caps caps;
    private final Predicate<Packet> opensMessage;
    private final BiConsumer<Address, Refusal> onDiscard;
    private final Map<Address, Bag> open = new HashMap<>();
    private final Set<Address> blocked = new HashSet<>();
    private int bytes;

    /** @param opensMessage recognises a packet that cannot continue a message */
    public Bags(Caps caps, Predicate<Packet> opensMessage, BiConsumer<Address, Refusal> onDiscard) {
        this.caps = caps;
        this.opensMessage = opensMessage;
        this.onDiscard = onDiscard;
    }

    /** Borrows the packet. Returns the whole message if this packet completes one. */
    public @Nullable Packets add(String target, Packet packet, long nowNanos) {
        Address address = new Address(target, packet.id());
        if (opensMessage.test(packet)) {
            if (open.containsKey(address)) {
                discard(address, abandoned("a new message took its id before its last packet came"));
            }
            blocked.remove(address);
        }
        Packets whole = blocked.contains(address) ? null : collect(address, packet, nowNanos);
        if (packet.last()) {
            blocked.remove(address);
        }
        return whole;
    }

    private @Nullable Packets collect(Address address, Packet packet, long nowNanos) {
        Bag bag = open.get(address);
        Refusal overflow = overflow(bag, packet);
        if (overflow != null) {
            discard(address, overflow);
            return null;
        }
        if (bag == null && packet.last()) {
            byte[] piece = Arrays.copyOfRange(packet.source(), packet.offset(), packet.offset() + packet.length());
            return new Packets(packet.id(), piece, Bag.pieceBytesOf(packet));
        }
        if (bag == null) {
            bag = new Bag(packet, nowNanos);
            open.put(address, bag);
        }
        bag.add(packet, nowNanos);
        bytes += packet.length();
        if (!packet.last()) {
            return null;
        }
        remove(address);
        return bag.toPackets();
    }

    private @Nullable Refusal overflow(@Nullable Bag bag, Packet packet) {
        if ((bag == null ? 0 : bag.size()) + packet.length() > caps.maxMessageBytes()) {
            return Refusal.tooLarge(
                    "The message is over the limit of " + caps.maxMessageBytes() + " bytes. Send it in parts.");
        }
        boolean tooMany = bag == null && open.size() >= caps.maxBags();
        if (!packet.last() && (tooMany || bytes + packet.length() > caps.maxBytes())) {
            String cap = tooMany ? caps.maxBags() + " unfinished messages" : caps.maxBytes() + " unfinished bytes";
            return new Refusal(429, "bags-full", "A connection holds at most " + cap + ". Finish some first.");
        }
        return null;
    }

    public void expire(long nowNanos) {
        List<Address> idle = open.entrySet().stream()
                .filter(entry -> entry.getValue().idleNanos(nowNanos)
                        >= caps.idleTimeout().toNanos())
                .map(Map.Entry::getKey)
                .toList();
        for (Address address : idle) {
            String detail =
                    "No packet of this message came for " + caps.idleTimeout().toMillis() + " ms.";
            discard(address, new Refusal(408, "bag-expired", detail));
        }
    }

    public void discardAll(Refusal reason) {
        List.copyOf(open.keySet()).forEach(address -> discard(address, reason));
    }

    /** Whether so many ids are blocked that the connection must be closed, since none may be forgotten. */
    public boolean isOverrun() {
        return blocked.size() > caps.maxBags() * BLOCKED_IDS_PER_BAG;
    }

    public int count() {
        return open.size();
    }

    public int bytes() {
        return bytes;
    }

    public static Refusal abandoned(String why) {
        return new Refusal(400, "bag-abandoned", "The unfinished message was discarded: " + why + ".");
    }

    private void discard(Address address, Refusal reason) {
        remove(address);
        blocked.add(address);
        onDiscard.accept(address, reason);
    }

    private void remove(Address address) {
        Bag bag = open.remove(address);
        if (bag != null) {
            bytes -= bag.size();
        }
    }
}
