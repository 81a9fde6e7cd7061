package dev.shardwire.naming.dns;

import io.netty.handler.codec.dns.DnsQuery;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsSection;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A request, copied out of Netty's message.
 *
 * @param question null unless there is exactly one
 * @param edns its OPT records, of which there may be one
 */
record Query(
        int id,
        int opCode,
        boolean wantsRecursion,
        @Nullable Question question,
        List<Edns> edns) {
    private static final int PLAIN_UDP_BYTES = 512;

    /** What HAProxy can take, which does not fall back to TCP. */
    static final int MAX_UDP_BYTES = 8_192;

    static final int MAX_TCP_BYTES = 65_535;

    private static final int MAX_NAME_CHARS = 254;

    /** @param name in ASCII, with its last dot, and in the letter case in which it was asked */
    record Question(String name, int type, int dnsClass) {}

    record Edns(int version, int udpBytes) {}

    static Query of(DnsQuery message) {
        DnsRecord asked = message.count(DnsSection.QUESTION) == 1 ? message.recordAt(DnsSection.QUESTION) : null;
        List<Edns> edns = IntStream.range(0, message.count(DnsSection.ADDITIONAL))
                .mapToObj(i -> message.<DnsRecord>recordAt(DnsSection.ADDITIONAL, i))
                .filter(record -> record.type().equals(DnsRecordType.OPT))
                .map(opt -> new Edns((int) (opt.timeToLive() >> 16) & 0xFF, opt.dnsClass()))
                .toList();
        Question question = asked == null || asked.name().length() > MAX_NAME_CHARS
                ? null
                : new Question(asked.name(), asked.type().intValue(), asked.dnsClass());
        return new Query(message.id(), message.opCode().byteValue(), message.isRecursionDesired(), question, edns);
    }

    int udpBytes() {
        return edns.isEmpty()
                ? PLAIN_UDP_BYTES
                : Math.max(PLAIN_UDP_BYTES, Math.min(edns.get(0).udpBytes(), MAX_UDP_BYTES));
    }
}
