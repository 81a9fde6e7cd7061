package dev.shardwire.peer.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.Endpoint;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What each of a peer's handshakes says. On the client's loop. */
final class Login {
    private final Session.Settings settings;
    private final List<Prefixes<?>> prefixes;
    private final String session = UUID.randomUUID().toString();
    private long attempt;
    private boolean hadId;
    private boolean isIgnoring;
    private boolean leavesPrefixesOut;

    Login(Session.Settings settings, List<Prefixes<?>> prefixes) {
        this.settings = settings;
        this.prefixes = prefixes;
    }

    String nextPath(String base, @Nullable String inboxCursor, boolean hasIgnoreList, @Nullable Long joins) {
        isIgnoring = hasIgnoreList;
        // With the last three, neither an abandoned dial nor a peer that comes back throws out the id's present owner.
        Endpoint handshake = new Endpoint(base)
                .with("peer", settings.id())
                .with("throttle", settings.throttle())
                .with("after", inboxCursor)
                .with("ignoring", isIgnoring ? true : null)
                .with("joins", joins)
                .with("session", session)
                .with("attempt", ++attempt)
                .with("resume", hadId ? true : null);
        for (Prefixes<?> kind : prefixes) {
            if (leavesPrefixesOut) {
                kind.leaveOut();
            } else {
                handshake = kind.addTo(handshake);
            }
        }
        return handshake.path();
    }

    long attempt() {
        return attempt;
    }

    /** Whether the last handshake said that an ignore list would follow. */
    boolean isIgnoring() {
        return isIgnoring;
    }

    void onReady() {
        hadId = true;
        leavesPrefixesOut = false;
    }

    /**
     * One bad prefix spoils the whole handshake. Named after {@code ready}, it is refused alone.
     *
     * @return whether the next handshake will go without them, and so may work
     */
    boolean dropsPrefixesAfter(Refusal why) {
        // A full gateway also answers too-many, so that counts as an outage, and only the setting's name tells the two
        // apart.
        boolean mayBeForAPrefix = (why.status() == 400 || why.detail().contains("shardwire.gateway.max-prefixes"))
                && prefixes.stream().anyMatch(Prefixes::isInHandshake);
        leavesPrefixesOut |= mayBeForAPrefix;
        return mayBeForAPrefix;
    }
}
