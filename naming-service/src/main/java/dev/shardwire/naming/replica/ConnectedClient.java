package dev.shardwire.naming.replica;

import dev.shardwire.naming.liveness.Disconnect;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.session.Claim;
import dev.shardwire.naming.session.LocalSession;
import dev.shardwire.naming.session.Owner;
import dev.shardwire.naming.sync.Outlet;
import dev.shardwire.naming.sync.Watcher;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The requests of the client on one socket, which has at most one session and one watch. */
public final class ConnectedClient {
    private final Replica replica;
    private final Object caller;
    private final Owner owner;
    private final Watcher watcher;
    private final Supplier<String> newSession;
    private @Nullable LocalSession session;

    /**
     * @param caller whose share of memory the socket takes
     * @param newSession names the session of a socket that registers without having named one
     */
    public ConnectedClient(Replica replica, Object caller, Owner owner, Outlet outlet, Supplier<String> newSession) {
        this.replica = replica;
        this.caller = caller;
        this.owner = owner;
        this.watcher = replica.watchers().watcher(outlet, caller);
        this.newSession = newSession;
    }

    /** Registers, then syncs, then answers: with the first refusal if there was one. The rest still took effect. */
    public void hello(Hello hello, Runnable onDone, Consumer<Refusal> onFailure) {
        List<Refusal> refusals = new ArrayList<>();
        Runnable finish = () -> {
            try {
                watcher.start(hello.watch(), hello.cursor());
            } catch (Refusal noRoom) {
                // It comes first, as any other refusal tells the client that its syncs have begun.
                refusals.add(0, noRoom);
            }
            if (refusals.isEmpty()) {
                onDone.run();
            } else {
                onFailure.accept(refusals.get(0));
            }
        };
        Consumer<Refusal> onCutShort = refusal -> {
            refusals.add(refusal);
            if (replica.isStale()) {
                finish.run();
            } else {
                onFailure.accept(refusals.get(0));
            }
        };
        if (hello.session() == null && hello.register() == null && !hello.more()) {
            replica.catchUp(caller, finish, onCutShort);
            return;
        }
        LocalSession named = sessionFor(hello);
        List<Claim> claims = hello.register();
        if (claims == null) {
            named.attach(hello.more(), finish, onCutShort);
            return;
        }
        named.attach(true, () -> {}, refusal -> {
            if (!refusal.isUnavailable()) {
                // The socket is about to be closed.
                onFailure.accept(refusal);
            }
        });
        claims.forEach(claim -> registerListed(claim, refusals::add));
        if (hello.more()) {
            replica.catchUp(caller, finish, onCutShort);
        } else {
            named.listed(finish, onCutShort);
        }
    }

    public void register(Claim claim, Consumer<Instance> onHeld, Consumer<Refusal> onFailure) {
        session().register(withKnownId(claim), true, onHeld, onFailure);
    }

    public void lookUp(InstanceId id, Consumer<Replica.Lookup> onAnswer, Consumer<Refusal> onFailure) {
        replica.lookUp(caller, id, onAnswer, onFailure);
    }

    public void unregister(InstanceId id, Runnable onDone, Consumer<Refusal> onFailure) {
        session().unregister(id, onDone, onFailure);
    }

    public void listed(Runnable onDone, Consumer<Refusal> onFailure) {
        if (session == null) {
            onDone.run();
        } else {
            session.listed(onDone, onFailure);
        }
    }

    public void close(Disconnect how) {
        watcher.close();
        if (session != null) {
            session.close(how);
        }
    }

    private Claim withKnownId(Claim claim) {
        return new Claim(replica.withKnownId(claim.details()), claim.isNew(), claim.claimed(), claim.heard());
    }

    private void registerListed(Claim claim, Consumer<Refusal> onFailure) {
        session().register(withKnownId(claim), false, held -> {}, refusal -> {
            if (refusal.code().equals(Ownership.SUPERSEDED)) {
                owner.superseded(claim.details().id());
            } else {
                onFailure.accept(refusal);
            }
        });
    }

    private LocalSession sessionFor(Hello hello) {
        String name = hello.session();
        if (session == null) {
            session = replica.sessions().open(name == null ? newSession.get() : name, hello.attempt(), owner, caller);
        } else if (name != null && !name.equals(session.name())) {
            throw Refusal.badRequest(
                    "This socket already has a 'session'. Name it in the first frame of a new socket.");
        }
        return session;
    }

    private LocalSession session() {
        if (session == null) {
            session = replica.sessions().open(newSession.get(), 1, owner, caller);
            session.attach(false, () -> {}, refusal -> {});
        }
        return session;
    }
}
