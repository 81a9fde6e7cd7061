package dev.shardwire.naming.eureka;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.api.Access;
import dev.shardwire.naming.api.Address;
import dev.shardwire.naming.api.Inputs;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Binding;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Eureka's writes. An instance becomes an entry with a lease, and a status override is the registry's own. */
@Component
record Writes(RegistryService registry, Inputs inputs, Names names) {
    /** Indented XML is several times the size of the entry that it becomes. */
    private static final int BODY_PER_ENTRY = 4;

    Mono<?> carryOut(Call.Match match, Caller caller, Map<String, String> query, ServerWebExchange exchange) {
        Object owner = Access.memoryOwner(caller, exchange);
        String application = match.names().get(0);
        if (match.call() == Call.REGISTER) {
            // The body comes first, as whatever follows the name runs on the state loop.
            return read(exchange)
                    .flatMap(info -> names.writable(caller, application, info.id())
                            .flatMap(service -> register(owner, caller, service, info)));
        }
        return names.writable(caller, application, match.names().get(1)).flatMap(service -> {
            InstanceId id = inputs.instanceId(service, match.names().get(1));
            return switch (match.call()) {
                case RENEW ->
                    renew(
                            owner,
                            id,
                            InstanceInfo.number(
                                    "lastDirtyTimestamp", requireNonNullElse(query.get("lastDirtyTimestamp"), "")));
                case OVERRIDE -> override(owner, id, statusIn(query));
                case END_OVERRIDE ->
                    query.containsKey("value") && statusIn(query) == EurekaStatus.UP
                            ? override(owner, id, EurekaStatus.UP)
                            : registry.override(owner, id, false);
                case METADATA -> addMetadata(owner, id, query);
                default -> registry.remove(owner, id);
            };
        });
    }

    private Mono<InstanceInfo> read(ServerWebExchange exchange) {
        int maxBytes = BODY_PER_ENTRY * (int) inputs.settings().maxEntrySize().toBytes();
        return DataBufferUtils.join(exchange.getRequest().getBody(), maxBytes)
                .onErrorMap(
                        DataBufferLimitException.class,
                        e -> Refusal.tooLarge(
                                "The body is over %d bytes, four times the shardwire.naming.max-entry-size. Trim its 'metadata'."
                                        .formatted(maxBytes)))
                .map(buffer -> {
                    byte[] body = new byte[buffer.readableByteCount()];
                    DataBufferUtils.release(buffer.read(body));
                    return body;
                })
                .switchIfEmpty(Mono.error(Refusals::noBody))
                .map(InstanceInfo::read);
    }

    private Mono<?> register(Object owner, Caller caller, String service, InstanceInfo info) {
        if (!Applications.nameOf(InstanceId.normal(info.app())).equals(Applications.nameOf(service))) {
            throw Refusal.badRequest(
                    "'app' is %s, but the path says %s.".formatted(Refusal.quote(info.app()), Refusal.quote(service)));
        }
        if (info.fields().addresses().stream().map(Address::parse).anyMatch(Objects::isNull)) {
            throw Refusal.badRequest("'hostName' must be a host's name or address, not "
                    + Refusal.quote(info.fields().hostName()) + ".");
        }
        Names.requireVirtualHosts(caller, service, info.fields());
        return registry.register(
                owner,
                details(inputs.instanceId(service, info.id()), info.fields(), info.metadata(), info.leaseSeconds()));
    }

    /** A client whose change has not arrived must register again, which it does after a 404. */
    private Mono<?> renew(Object owner, InstanceId id, long lastDirtyTimestamp) {
        return registry.renew(owner, id, held -> {
            EurekaFields fields = EurekaFields.storedIn(held);
            return fields != null
                    && (fields.lastDirtyTimestamp() == 0 || fields.lastDirtyTimestamp() >= lastDirtyTimestamp);
        });
    }

    /** An instance that registered as {@code OUT_OF_SERVICE} waits for an operator's {@code UP}. */
    private Mono<?> override(Object owner, InstanceId id, EurekaStatus status) {
        if (status != EurekaStatus.UP) {
            return registry.override(owner, id, true);
        }
        Function<Instance, Details> putInService = held -> {
            EurekaFields fields = EurekaFields.storedIn(held.details());
            return fields == null || fields.status() != EurekaStatus.OUT_OF_SERVICE
                    ? held.details()
                    : details(
                            id,
                            fields.withStatus(status),
                            held.toEntry().metadata(),
                            held.details().ttlSeconds());
        };
        return registry.edit(owner, id, putInService, false, 0);
    }

    private Mono<?> addMetadata(Object owner, InstanceId id, Map<String, String> query) {
        Map<String, String> added = new HashMap<>();
        query.forEach((key, value) -> added.put(InstanceId.normal(key), requireNonNullElse(value, "")));
        Function<Instance, Details> merge = held -> {
            EurekaFields fields = EurekaFields.storedIn(held.details());
            if (fields == null) {
                throw Refusal.badRequest(Refusal.quote(id.toString())
                        + " is not a Eureka client's, so only its owner sets its metadata.");
            }
            Map<String, String> metadata = new HashMap<>(held.toEntry().metadata());
            metadata.putAll(added);
            return details(id, fields, metadata, held.details().ttlSeconds());
        };
        return registry.edit(owner, id, merge, null, added.toString().length());
    }

    private Details details(InstanceId id, EurekaFields fields, Map<String, String> metadata, int leaseSeconds) {
        return inputs.ofEureka(
                id, fields.addresses(), metadata, fields.status().toNative(), leaseSeconds, fields.json());
    }

    private static EurekaStatus statusIn(Map<String, String> query) {
        return EurekaStatus.parse(requireNonNullElse(query.get("value"), ""))
                .orElseThrow(() -> Binding.mustBe("value", EurekaStatus.class));
    }
}
