package dev.shardwire.bus.api;

import dev.shardwire.bus.placement.Editor;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** How gateways set the history of a group, which is the retained values of its topic. */
@Hidden
@RestController
record HistoryController(StateLoop loop, Editor editor, Limits limits) {
    record History(int history) {}

    @ResponseStatus(HttpStatus.NO_CONTENT)
    @PutMapping("/v1/buses/{id}/history")
    Mono<Void> keepHistory(@Needs(Scopes.SERVICE) Caller caller, @PathVariable String id, @RequestBody History body) {
        int count = body.history;
        if (count < 0 || count > PublishReader.MAX_RETAIN) {
            throw Refusal.badRequest(
                    "'history' is how many messages to keep, from 0 to " + PublishReader.MAX_RETAIN + ".");
        }
        List<BusRef> named = List.of(Fields.bus(BusRef.IN_URL, id, limits));
        Grant grant = Grants.of(caller);
        return loop.call(() -> editor.edit(
                        named,
                        grant,
                        replica -> replica.committer().edit(Grants.pendingWrites(caller), named, edit -> {
                            Bus bus = replica.state().forest().require(named.get(0), grant);
                            return count == 0 ? edit.clear(bus, Topics.GROUP) : edit.keepHistory(bus, count);
                        })))
                .then();
    }
}
