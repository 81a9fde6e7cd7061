package dev.shardwire.peer.client;

import dev.shardwire.wire.json.Frame;
import java.util.List;

/** A peer in a group. One that has joined by its claim is a {@link Role#MEMBER}. */
public record Member(String id, Role role, boolean online) {
    private record Listed(List<Member> members) {}

    static List<Member> listIn(Frame frame) {
        return List.copyOf(frame.read(Listed.class).members);
    }
}
