package dev.shardwire.cli;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.bus.client.Subscription;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.RawJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sub",
        description = "Print the messages that reach a bus.",
        footer = {
            "  shardwire sub /ship/bridge 'hull.>'",
            "  shardwire sub /ship/bridge engine.state --retained --count 1 --raw",
            "  shardwire sub /ship/bridge --json | jq .topic"
        })
final class SubCommand implements Action {
    @Parameters(index = "0", paramLabel = "BUS", description = "A path or an id.")
    String bus = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "PATTERN",
            description = "* is one word, and a last > is one or more (default: >).")
    String pattern = ">";

    @Mixin
    Follower.Count count = new Follower.Count();

    @Option(names = "--retained", description = "Start with the retained values.")
    boolean retained;

    @Option(names = "--after", paramLabel = "CURSOR", description = "Start after a cursor, as --json prints them.")
    @Nullable
    String after;

    @Option(names = "--raw", description = "Print only each message's data.")
    boolean raw;

    /** A message without the fields that it lacks. */
    record Shown(
            String kind,
            @Nullable String id,
            @Nullable String cursor,
            String topic,
            String sender,
            @Nullable String subject,
            @Nullable Double size,
            @Nullable Double atMs,
            @Nullable Long skipped,
            @Nullable Map<String, String> headers,
            RawJson data) {
        static Shown of(Message message) {
            return new Shown(
                    message.kind().name().toLowerCase(Locale.ROOT),
                    message.id().isEmpty() ? null : message.id(),
                    message.cursor().isEmpty() ? null : message.cursor(),
                    message.topic(),
                    message.sender(),
                    message.subject(),
                    message.size() == 0 ? null : message.size(),
                    message.atMs(),
                    message.skipped() == 0 ? null : message.skipped(),
                    Headers.field(message.headers()),
                    message.data());
        }

        String line() {
            List<String> parts = new ArrayList<>(List.of(Follower.timeOfDay(), sender, topic));
            if (!kind.equals("logged")) {
                parts.add("(" + kind + ")");
            }
            if (atMs != null) {
                parts.add("(at " + Printable.number(atMs) + "ms)");
            }
            if (headers != null) {
                parts.add("(" + Printable.pairs(headers) + ")");
            }
            parts.add(Printable.data(data));
            return String.join("  ", parts);
        }
    }

    @Override
    public void run(Invocation invocation) {
        Remote remote = invocation.reach(Service.BUS, "bus:subscribe");
        Follower follower = new Follower(invocation.terminal, remote, count);
        try (BusClient client = remote.bus()) {
            remote.requireBus(client, bus);
            BusListener printer = new Printer(follower, remote, invocation.json, raw);
            Subscription subscription = retained
                    ? client.subscribeRetained(bus, pattern, after, printer)
                    : client.subscribe(bus, pattern, after, printer);
            Subscription.Accepted accepted = remote.await(subscription.ready());
            follower.note("Subscribed to " + pattern + " on " + accepted.path() + ". Ctrl-C stops.");
            follower.follow(
                    () -> client.router().isPresent(), () -> client.topology().bus(accepted.busId()));
        }
    }

    record Printer(Follower follower, Remote remote, boolean json, boolean raw) implements BusListener {
        @Override
        public void onMessage(Message message) {
            if (message.skipped() > 0) {
                follower.note("Missed " + message.skipped() + " transient message(s) before this one.");
            }
            if (raw && message.kind() == Message.Kind.CLEARED) {
                // Its data would pass for a published null.
                follower.note(
                        "The retained values of " + message.topic() + " on " + message.sender() + " were cleared.");
                return;
            }
            follower.item(() -> {
                if (raw) {
                    return Printable.data(message.data());
                }
                return json
                        ? Printable.json(Shown.of(message))
                        : Shown.of(message).line();
            });
        }

        @Override
        public void onGap() {
            follower.note("Gap: messages may have been missed here.");
            if (json && !raw) {
                follower.print(() -> Printable.json(Map.of("kind", "gap")));
            }
        }

        @Override
        public void onPartitionAway() {
            follower.note("The bus's part of Redis is away. Waiting for it.");
        }

        @Override
        public void onEnded(Refusal why) {
            follower.fail(remote.explain(why));
        }
    }
}
