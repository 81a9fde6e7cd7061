package dev.shardwire.gateway.api;

import static dev.shardwire.server.web.access.Scopes.PEER;
import static dev.shardwire.server.web.access.Scopes.PEER_ADMIN;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.packet.Packet;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

@RestController
record InspectController(BanGuard bans, Limits limits, StructureLayer structures, GatewaySettings settings) {
    record Inspect(
            @Nullable String prefix,
            @Nullable RawJson data,

            @Schema(description = "All the packets of one message, in place of the other two") @Nullable
            List<byte[]> packets) {}

    record Inspection(
            String prefix,
            RawJson data,

            @Schema(description = "The message: AceSerializer-3.0's text")
            byte[] serialized,

            List<byte[]> packets,
            @Schema(description = "Of the message") int bytes,
            WireMillis wireMs) {}

    @Schema(description = "The time on the wire under each throttle, once the burst is spent")
    record WireMillis(@JsonProperty("default") long standard, long wow) {}

    @Operation(
            tags = "Inspection",
            summary = "Show a value, or packets, at every layer",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            required = true,
                            content =
                                    @Content(
                                            mediaType = "application/json",
                                            schema = @Schema(implementation = Inspect.class),
                                            examples = {
                                                @ExampleObject(name = "A value", value = Examples.INSPECT),
                                                @ExampleObject(name = "Packets", value = Examples.INSPECT_PACKETS)
                                            })))
    @ApiResponse(responseCode = "200", description = "Every layer's view; nothing is sent")
    @PostMapping("/v1/inspect")
    Mono<Inspection> inspect(@Needs({PEER, PEER_ADMIN}) Caller caller, @RequestBody Inspect body) {
        // Worked out here, to keep it off the state loop.
        Inspection inspection = inspect(body);
        return bans.reading(caller, caller.subject(), () -> Mono.just(inspection));
    }

    private Inspection inspect(Inspect body) {
        // A generated client sends the fields that its user left out as an empty list, or as null.
        if (body.packets == null || body.packets.isEmpty()) {
            String prefix = Structure.prefixOf(body.prefix, limits);
            if (body.data == null) {
                throw Refusal.missing("data");
            }
            Packets packets = structures.wrap(new Structure(prefix, body.data)).cut(MessageIds.FIRST);
            return view(packets, packets.toBytes());
        }
        if (body.prefix != null || (body.data != null && !body.data.equals(RawJson.NULL))) {
            throw Refusal.badRequest("Give either 'packets', or 'prefix' and 'data', not both.");
        }
        return view(Packets.of(body.packets.stream().map(Packet::parse).toList()), body.packets);
    }

    private Inspection view(Packets packets, List<byte[]> bytes) {
        Structure structure = structures.unwrap(Serialized.join(packets));
        Rate rate = settings.throttle().rate();
        WireMillis time = new WireMillis(rate.millisFor(packets.cut()), Rate.WOW.millisFor(packets.cut()));
        return new Inspection(
                structure.prefix(), structure.data(), packets.joined(), bytes, packets.joined().length, time);
    }
}
