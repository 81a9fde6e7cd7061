package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.BusPath;
import java.util.List;
import java.util.Objects;

/** Reads a token's {@code buses} claim: the paths of the subtrees that it is narrowed to. */
public final class Grants {
    private Grants() {}

    public static Grant of(Caller caller) {
        List<String> claim = caller.narrowedTo("buses");
        if (claim == null) {
            return Grant.EVERYTHING;
        }
        List<BusPath> subtrees = BusPath.ofClaim(claim);
        return path -> path.isWithinAny(subtrees);
    }

    /** A service writes for many senders, and all its replicas have one subject, so each of its sockets has a share. */
    public static PendingWrites pendingWrites(Caller caller) {
        return new PendingWrites(caller.has(Scopes.SERVICE) ? null : caller.subject());
    }

    /** Whose share of a pool it uses, by the same rule: its subject's, or else that of its socket or request. */
    public static Object owner(Caller caller, Object otherwise) {
        return caller.has(Scopes.SERVICE) ? otherwise : Objects.requireNonNullElse(caller.subject(), otherwise);
    }

    public static Submission.Author author(Caller caller) {
        return new Submission.Author(Objects.requireNonNullElse(caller.subject(), ""), of(caller));
    }
}
