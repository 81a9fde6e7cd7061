package dev.shardwire.naming.dns;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.shardwire.naming.dns.Endpoints.Endpoint;
import dev.shardwire.naming.dns.Response.Packet;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.wire.Refusal;
import io.netty.util.NetUtil;
import java.net.IDN;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;

/** The names under the domain, and the answer to each. */
final class Zone {
    private static final int IXFR = 251;
    private static final int AXFR = 252;
    private static final int ANY = 255;

    /** What the objects for one address weigh, rounded up. */
    private static final int ENDPOINT_BYTES = 256;

    private static final Pattern SERVICE = Pattern.compile("_(?<tcp>.+)\\._tcp\\.service\\.|(?<plain>.+)\\.service\\.");
    private static final Pattern ADDRESS = Pattern.compile("(\\p{XDigit}{8}|\\p{XDigit}{32})\\.addr\\.");

    /** These have names below them, so a resolver that asks label by label must not hear that they do not exist. */
    private static final Set<String> BRANCHES = Set.of("", "service.", "_tcp.service.", "addr.");

    private final String domain;
    private final boolean answersForAll;
    private final Map<String, String> listedByLowerCase = new HashMap<>();
    private final Servers registry;
    private final LoadingCache<Instance, Endpoints> endpoints;

    /** Gives a service's instances, on a thread that may write the answer. */
    interface Servers {
        /** @param isExact false if the name may mean a service in another letter case */
        Mono<List<Instance>> named(String service, boolean isExact);
    }

    Zone(DnsSettings settings, boolean isTokenMode, long cacheBytes, Servers registry) {
        this.domain = settings.domain() + ".";
        this.answersForAll =
                settings.services().contains("*") || (settings.services().isEmpty() && !isTokenMode);
        this.registry = registry;
        for (String service : settings.services()) {
            String lowerCase = service.toLowerCase(Locale.ROOT);
            listedByLowerCase.merge(lowerCase, service, (first, next) -> next.equals(lowerCase) ? next : first);
        }
        // Weak keys are compared by identity, and each version of an entry is an object of its own.
        endpoints = Caffeine.newBuilder()
                .weakKeys()
                .maximumWeight(cacheBytes)
                .<Instance, Endpoints>weigher(
                        (instance, known) -> ENDPOINT_BYTES * (1 + known.all().size()))
                .build(Endpoints::of);
    }

    Mono<Packet> answer(Query query, int maxBytes) {
        Response response = new Response(query, maxBytes);
        Query.Question question = query.question();
        if (query.opCode() != 0) {
            return Mono.just(response.finish(Outcome.NOT_IMPLEMENTED));
        }
        if (question == null || query.edns().size() > 1) {
            return Mono.just(response.finish(Outcome.MALFORMED));
        }
        if (query.edns().stream().anyMatch(edns -> edns.version() != 0)) {
            return Mono.just(response.finish(Outcome.BAD_VERSION));
        }
        // Resolvers change the case of letters at random, so it must not choose between services.
        String name = question.name().toLowerCase(Locale.ROOT);
        int type = question.type();
        if (!("." + name).endsWith("." + domain)
                || question.dnsClass() != Response.INTERNET
                || type == AXFR
                || type == IXFR) {
            return Mono.just(response.finish(Outcome.REFUSED));
        }
        String below = name.substring(0, name.length() - domain.length());
        Matcher service = SERVICE.matcher(below);
        if (BRANCHES.contains(below) || !service.matches()) {
            return Mono.just(answerFixedName(below, type, response));
        }
        boolean isTcpName = service.group("tcp") != null;
        String asked = IDN.toUnicode(service.group(isTcpName ? "tcp" : "plain"));
        if (!answersForAll && !listedByLowerCase.containsKey(asked)) {
            return Mono.just(response.finish(Outcome.REFUSED));
        }
        // Another spelling of a listed name is another service, which nobody has made public.
        return registry.named(listedByLowerCase.getOrDefault(asked, asked), !answersForAll)
                .map(instances -> answerService(instances, isTcpName, type, response))
                .onErrorResume(Refusal.class, notLoaded -> Mono.just(response.finish(Outcome.FAILED)));
    }

    private Packet answerFixedName(String below, int type, Response response) {
        if (below.isEmpty() && type == Response.SOA) {
            response.addSoa(domain, true);
        }
        Matcher hex = ADDRESS.matcher(below);
        InetAddress address = hex.matches()
                ? NetUtil.createInetAddressFromIpAddressString(
                        NetUtil.bytesToIpAddress(HexFormat.of().parseHex(hex.group(1))))
                : null;
        if (address != null && (type == Response.typeOf(address) || type == ANY)) {
            response.addAddress(address);
        }
        return finish(response, address != null || BRANCHES.contains(below));
    }

    private Packet answerService(List<Instance> instances, boolean isTcpName, int askedType, Response response) {
        // RFC 8482 lets any one type stand for all.
        int typeForAny = isTcpName ? Response.SRV : Response.A;
        int type = askedType == ANY ? typeForAny : askedType;
        List<Instance> shuffled = new ArrayList<>(instances);
        Set<Object> given = new HashSet<>();
        boolean exists = false;
        // Shuffled as it goes, since a large service fills the answer early.
        for (int i = 0; i < shuffled.size() && !response.isTruncated(); i++) {
            Collections.swap(shuffled, i, ThreadLocalRandom.current().nextInt(i, shuffled.size()));
            Endpoints instance = endpoints.get(shuffled.get(i));
            exists |= instance.isUp();
            if (instance.isUp() && type == Response.SRV) {
                instance.service(isTcpName)
                        .filter(endpoint -> given.add(List.of(targetOf(endpoint), endpoint.port())))
                        .ifPresent(endpoint -> response.addService(endpoint.port(), targetOf(endpoint), endpoint.ip()));
            } else if (instance.isUp() && !isTcpName) {
                instance.ip(type).filter(given::add).ifPresent(response::addAddress);
            }
        }
        return finish(response, exists);
    }

    private Packet finish(Response response, boolean exists) {
        if (!response.hasAnswers()) {
            response.addSoa(domain, false);
        }
        return response.finish(exists ? Outcome.ANSWERED : Outcome.NO_SUCH_NAME);
    }

    private String targetOf(Endpoint endpoint) {
        InetAddress ip = endpoint.ip();
        return ip == null ? endpoint.host() : HexFormat.of().formatHex(ip.getAddress()) + ".addr." + domain;
    }
}
