package dev.shardwire.cli;

import dev.shardwire.peer.client.GatewayAdmin;
import dev.shardwire.wire.Refusal;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "kick",
        description = "Close a peer's socket. It may connect again.",
        footer = "  shardwire kick Ann --reason 'Away for an hour'")
final class KickCommand implements Action {
    @Parameters(paramLabel = "PEER", description = "Its id. Put -- before one that starts with -.")
    String id = "";

    @Option(names = "--reason", paramLabel = "TEXT", description = "What the peer is told.")
    String reason = "";

    @Override
    public void run(Invocation invocation) {
        Remote remote = invocation.reach(Service.GATEWAY, "peer:admin");
        try (GatewayAdmin admin = remote.gateway()) {
            if (!remote.await(admin.kick(id, reason))) {
                throw Failure.of(Refusal.quote(id) + " is not connected. (peer-offline)");
            }
            invocation.show(Map.of("kicked", id), "Kicked " + id + ".");
        }
    }
}
