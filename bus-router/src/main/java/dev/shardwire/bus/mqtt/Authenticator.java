package dev.shardwire.bus.mqtt;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.api.Grants;
import dev.shardwire.bus.mqtt.mapping.Message;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.bus.placement.Editor;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.access.Tokens;
import dev.shardwire.server.web.request.Logins;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Finds who a CONNECT is from, and its bus. */
@Component
record Authenticator(Tokens tokens, Logins logins, Locator locator, Editor editor, StateLoop loop, Limits limits) {
    private static final BusPath DEFAULT_BUS = BusPath.root("mqtt");

    record Identity(Caller caller, Replica replica, String busId) {}

    /**
     * Waits its turn among the logins, and goes on with the next step on the state loop.
     *
     * @param next its future ends the turn
     */
    CompletableFuture<Boolean> logIn(
            Packet.Connect connect, EventExecutor socketLoop, Function<Identity, CompletableFuture<?>> next) {
        var turn = new CompletableFuture<Runnable>();
        Message will = connect.will();
        if (!logins.awaitTurn(
                socketLoop,
                "mqtt",
                connect.password().length() + (will == null ? 0L : will.data().length),
                turn::complete)) {
            throw Refusal.unavailable("Too many logins are waiting for their turn. Try again.");
        }
        return turn.thenCompose(begun -> verify(connect).toFuture())
                .whenCompleteAsync((caller, failure) -> {}, loop)
                .thenCompose(caller -> identify(connect.userName(), caller))
                .thenCompose(identity -> next.apply(identity).thenApply(done -> true))
                .whenComplete((done, failure) -> turn.join().run());
    }

    private Mono<Caller> verify(Packet.Connect connect) {
        if (tokens.areRequired() && connect.password().isBlank()) {
            throw Refusal.unauthorized("Send a token as the password.");
        }
        return tokens.verify(connect.password().strip()).doOnNext(caller -> {
            caller.require(Scopes.BUS_SUBSCRIBE, Scopes.BUS_PUBLISH, Scopes.SERVICE);
            if (connect.will() != null) {
                caller.require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
            }
        });
    }

    private CompletableFuture<Identity> identify(@Nullable String userName, Caller caller) {
        BusPath path = pathOf(requireNonNullElse(userName, "").strip());
        if (path.equals(DEFAULT_BUS) && !Grants.of(caller).covers(path)) {
            throw Refusal.forbidden(
                    "The token's 'buses' claim leaves out /mqtt. Give a bus's path, with its first slash, as the user name.");
        }
        return find(path, caller).exceptionallyCompose(failure -> {
            if (!Futures.hasCode(failure, "not-found")) {
                return CompletableFuture.failedFuture(failure);
            } else if (!path.equals(DEFAULT_BUS)) {
                throw new MqttRefusal(
                        Reason.BAD_USER_NAME_OR_PASSWORD,
                        "The user name is no bus: " + Refusal.quote(path.text()) + ". Create it with POST /v1/buses.");
            }
            return editor.create(
                            path,
                            BusState.DEFAULT_WORLD,
                            replica -> replica.committer()
                                    .create(Grants.pendingWrites(caller), path, null, LinkSettings.PERFECT))
                    .thenCompose(made -> find(path, caller));
        });
    }

    private CompletableFuture<Identity> find(BusPath path, Caller caller) {
        return locator.read(
                new BusRef("user name", path, null),
                Grants.of(caller),
                (replica, bus) -> new Identity(caller, replica, bus.id()));
    }

    private BusPath pathOf(String userName) {
        try {
            return userName.startsWith("/") ? BusPath.parse("user name", userName, limits) : DEFAULT_BUS;
        } catch (Refusal noPath) {
            throw new MqttRefusal(Reason.BAD_USER_NAME_OR_PASSWORD, noPath.detail());
        }
    }
}
