package dev.shardwire.gateway.presence;

import java.util.List;

/** A socket that follows some peers' presence. Called on the state loop. */
public interface Viewer {
    /** Its own peer's. */
    String id();

    /** Comes first, and once. */
    void onMembers(List<MemberState> members);

    /** @param member has no role if it is no longer one */
    void onChange(MemberState member);
}
