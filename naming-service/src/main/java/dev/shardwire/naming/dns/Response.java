package dev.shardwire.naming.dns;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one response, section by section, within a size. Netty's encoder would not do: it compresses no names, and
 * cannot tell what still fits. Every record has a TTL of 0.
 */
final class Response {
    static final int A = 1;
    static final int SOA = 6;
    static final int AAAA = 28;
    static final int SRV = 33;
    static final int INTERNET = 1;

    private static final int OPT = 41;
    private static final int HEADER_BYTES = 12;
    private static final int OPT_BYTES = 11;

    /** Of a record whose name is a pointer, without its data. */
    private static final int RECORD_BYTES = 12;

    private static final int POINTER = 0xC000;
    private static final int MAX_POINTED = 0x3FFF;

    // Where the header counts each section's records.
    private static final int QUESTIONS = 4;
    private static final int ANSWERS = 6;
    private static final int AUTHORITIES = 8;
    private static final int ADDITIONALS = 10;

    private final Query query;

    /** On the heap, so it needs no release. */
    private final ByteBuf out = Unpooled.buffer();

    private final int room;
    private final int nameEnd;

    /** The addresses of the SRV targets so far, by where each target's name was first written. */
    private final Map<InetAddress, Integer> targets = new LinkedHashMap<>();

    private boolean truncated;

    record Packet(Outcome outcome, byte[] bytes) {}

    Response(Query query, int maxBytes) {
        this.query = query;
        room = maxBytes - (query.edns().isEmpty() ? 0 : OPT_BYTES);
        out.writeZero(HEADER_BYTES);
        Query.Question question = query.question();
        if (question != null) {
            out.writeBytes(encode(question.name()));
        }
        nameEnd = out.writerIndex();
        if (question != null) {
            out.writeShort(question.type()).writeShort(question.dnsClass());
            count(QUESTIONS);
        }
    }

    /** Whether an answer has been left out, so that there is no use in adding more. */
    boolean isTruncated() {
        return truncated;
    }

    void addAddress(InetAddress address) {
        truncated |= !add(ANSWERS, HEADER_BYTES, typeOf(address), address.getAddress());
    }

    /**
     * @param target is not compressed, as RFC 2782 asks
     * @param address the target's, if it is one of our names
     */
    void addService(int port, String target, @Nullable InetAddress address) {
        byte[] name = encode(target);
        ByteBuffer data = ByteBuffer.allocate(3 * Short.BYTES + name.length);
        // Priority and weight are the same for all.
        data.putShort((short) 1).putShort((short) 1).putShort((short) port).put(name);
        truncated |= !add(ANSWERS, HEADER_BYTES, SRV, data.array());
        int nameAt = out.writerIndex() - name.length;
        if (!truncated && address != null && nameAt <= MAX_POINTED) {
            targets.putIfAbsent(address, nameAt);
        }
    }

    /**
     * Its minimum of 0 keeps resolvers from remembering that there was nothing.
     *
     * @param domain ends the question's name
     */
    void addSoa(String domain, boolean isTheAnswer) {
        int domainAt = nameEnd - encode(domain).length;
        ByteBuffer data = ByteBuffer.allocate(2 * Short.BYTES + 5 * Integer.BYTES);
        data.putShort((short) (POINTER | domainAt)).putShort((short) (POINTER | domainAt));
        // The serial, and the times for secondary servers, of which there are none.
        data.putInt(1).putInt(3_600).putInt(600).putInt(86_400).putInt(0);
        add(isTheAnswer ? ANSWERS : AUTHORITIES, domainAt, SOA, data.array());
    }

    boolean hasAnswers() {
        return out.getUnsignedShort(ANSWERS) > 0;
    }

    Packet finish(Outcome outcome) {
        // A client can ask for the addresses that do not fit, so leaving them out truncates nothing.
        targets.forEach((address, nameAt) -> add(ADDITIONALS, nameAt, typeOf(address), address.getAddress()));
        if (!query.edns().isEmpty()) {
            out.writeByte(0)
                    .writeShort(OPT)
                    .writeShort(Query.MAX_UDP_BYTES)
                    .writeInt((outcome.code >> 4) << 24)
                    .writeShort(0);
            count(ADDITIONALS);
        }
        boolean isAuthoritative = outcome == Outcome.ANSWERED || outcome == Outcome.NO_SUCH_NAME;
        int flags = 0x8000
                | (query.opCode() << 11)
                | (isAuthoritative ? 0x0400 : 0)
                | (truncated ? 0x0200 : 0)
                | (query.wantsRecursion() ? 0x0100 : 0)
                | (outcome.code & 0xF);
        out.setShort(0, query.id()).setShort(2, flags);
        return new Packet(truncated ? Outcome.TRUNCATED : outcome, ByteBufUtil.getBytes(out));
    }

    static int typeOf(InetAddress address) {
        return address instanceof Inet4Address ? A : AAAA;
    }

    private boolean add(int section, int nameAt, int type, byte[] data) {
        if (out.writerIndex() + RECORD_BYTES + data.length > room) {
            return false;
        }
        out.writeShort(POINTER | nameAt).writeShort(type).writeShort(INTERNET).writeInt(0);
        out.writeShort(data.length).writeBytes(data);
        count(section);
        return true;
    }

    private void count(int section) {
        out.setShort(section, out.getUnsignedShort(section) + 1);
    }

    private static byte[] encode(String name) {
        ByteArrayOutputStream labels = new ByteArrayOutputStream();
        for (String label : name.split("\\.", -1)) {
            if (!label.isEmpty()) {
                labels.write(label.length());
                labels.writeBytes(label.getBytes(US_ASCII));
            }
        }
        labels.write(0);
        return labels.toByteArray();
    }
}
