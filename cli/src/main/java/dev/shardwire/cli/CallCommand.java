package dev.shardwire.cli;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Call;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "call",
        description = "Call a responder, and print its reply.",
        footer = {
            "  shardwire call /realm shop.buy '{\"item\": \"rope\"}'",
            "  shardwire call /realm zone.status null --timeout 500ms"
        })
final class CallCommand implements Action {
    @Mixin
    Payload payload = new Payload();

    @Override
    public void run(Invocation invocation) {
        Duration timeout = invocation.timeout;
        if (timeout.toMillis() < 1 || timeout.compareTo(Duration.ofMinutes(1)) > 0) {
            throw Failure.usage("A call's --timeout must be from 1ms to 60s.");
        }
        RawJson data = payload.data(invocation.terminal);
        Call call = new Call(payload.bus, payload.topic, data, payload.within, payload.headers(), timeout);
        Remote remote = invocation.reachPatiently(Service.BUS, "bus:publish");
        try (BusClient client = remote.bus()) {
            remote.requireBus(client, payload.bus);
            // Or connecting would use up the call's own time.
            remote.await(client.ready());
            Reply reply = remote.await(client.request(call));
            invocation.show(reply, Printable.data(reply.data()));
        }
    }
}
