package dev.shardwire.naming.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Holder;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Version 1 of what Redis stores. A step in the log is a line of verb, name and value; the hashes keep the same values,
 * entries and tombstones behind their epoch and revision. Fields are separated by tabs, which no name or JSON text holds.
 */
final class Format {
    private static final char TAB = '\t';
    private static final byte[] LINE_END = {'\n'};

    private Format() {}

    static byte[] encode(List<Op> ops) {
        List<byte[]> parts = new ArrayList<>(3 * ops.size());
        for (Op op : ops) {
            parts.add(startOf(op).getBytes(UTF_8));
            if (op instanceof Op.Put put) {
                parts.add(put.details().json());
                parts.add(endOf(put));
            } else {
                parts.add(LINE_END);
            }
        }
        ByteBuffer out =
                ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
        parts.forEach(out::put);
        return out.array();
    }

    static List<Op> decode(byte[] payload) {
        List<Op> ops = new ArrayList<>();
        Fields fields = new Fields(new String(payload, UTF_8));
        while (fields.hasNext()) {
            String verb = fields.next();
            ops.add(decode(verb, fields.next(), fields));
            fields.skipLine();
        }
        return ops;
    }

    static Instance instance(String name, String value) {
        Fields fields = new Fields(value);
        Cursor version = new Cursor(fields.shared(), fields.number());
        return put(name, fields).at(version);
    }

    static Tombstone tombstone(String name, String value) {
        Fields fields = new Fields(value);
        String epoch = fields.shared();
        long revision = fields.number();
        Op.Bury bury = bury(name, fields);
        return new Tombstone(bury.id().service(), bury.id().id(), epoch, revision, bury.reason(), bury.at());
    }

    static Op.Date date(String name, String value) {
        return new Op.Date(idOf(name), Instant.ofEpochMilli(Long.parseLong(value)));
    }

    static Op.Attach attach(String name, String value) {
        return attach(name, new Fields(value));
    }

    /** All of its line, but for a put only up to the entry's JSON. */
    private static String startOf(Op op) {
        if (op instanceof Op.Put put) {
            Cursor claimed = put.firstClaimed();
            return step("put", op)
                    + put.details().ttlSeconds()
                    + (put.details().unique() ? "\tunique\t" : "\t\t")
                    + requireNonNullElse(put.session(), "")
                    + (claimed == null ? "\t\t0\t" : "\t" + claimed.epoch() + TAB + claimed.revision() + TAB);
        } else if (op instanceof Op.Bury bury) {
            return step("bury", op) + bury.reason().name() + TAB + bury.at().toEpochMilli();
        } else if (op instanceof Op.Renew) {
            return step("renew", op);
        } else if (op instanceof Op.Date date) {
            return step("date", op) + date.at().toEpochMilli();
        } else if (op instanceof Op.Forget forget) {
            return step("forget", op) + forget.horizon();
        } else if (op instanceof Op.Attach attach) {
            Holder holder = attach.holder();
            return step("attach", op) + holder.replica() + TAB + holder.socket() + TAB + holder.attempt();
        } else if (op instanceof Op.Detach) {
            return step("detach", op);
        } else if (op instanceof Op.Beat beat) {
            return step("beat", op) + beat.url();
        }
        return step(op instanceof Op.Leave ? "leave" : "mark", op);
    }

    /** Release 0.1.0 neither writes nor reads these fields. */
    private static byte[] endOf(Op.Put put) {
        if (!put.drained() && !put.isEdit() && put.details().eureka() == null) {
            return LINE_END;
        }
        return ((put.drained() ? "\tdraining" : "\t")
                        + (put.isEdit() ? "\tedit\t" : "\t\t")
                        + requireNonNullElse(put.details().eureka(), "")
                        + '\n')
                .getBytes(UTF_8);
    }

    private static String step(String verb, Op op) {
        return verb + TAB + op.name() + TAB;
    }

    /** A verb of a later release counts as a mark, so that replicas of both can run side by side. */
    private static Op decode(String verb, String name, Fields value) {
        return switch (verb) {
            case "put" -> put(name, value);
            case "bury" -> bury(name, value);
            case "date" -> date(name, value.next());
            case "forget" -> new Op.Forget(idOf(name), value.number());
            case "attach" -> attach(name, value);
            case "beat" -> new Op.Beat(name, value.next());
            case "renew" -> new Op.Renew(idOf(name));
            case "detach" -> new Op.Detach(name);
            case "leave" -> new Op.Leave(name);
            default -> new Op.Mark(name);
        };
    }

    private static Op.Put put(String name, Fields value) {
        int ttlSeconds = (int) value.number();
        boolean unique = !value.next().isEmpty();
        String session = value.shared();
        Cursor claimed = new Cursor(value.next(), value.number());
        byte[] json = value.next().getBytes(UTF_8);
        boolean drained = !value.optional().isEmpty();
        boolean isEdit = !value.optional().isEmpty();
        String eureka = value.optional();
        return new Op.Put(
                new Details(idOf(name), json, ttlSeconds, unique, eureka.isEmpty() ? null : eureka),
                session.isEmpty() ? null : session,
                claimed.epoch().isEmpty() ? null : claimed,
                drained,
                isEdit);
    }

    private static Op.Bury bury(String name, Fields value) {
        return new Op.Bury(idOf(name), Tombstone.Reason.valueOf(value.next()), Instant.ofEpochMilli(value.number()));
    }

    private static Op.Attach attach(String name, Fields value) {
        return new Op.Attach(name, new Holder(value.shared(), value.number(), value.number()));
    }

    private static InstanceId idOf(String name) {
        int separator = name.indexOf(Op.SEPARATOR);
        return new InstanceId(name.substring(0, separator).intern(), name.substring(separator + 1));
    }

    /** Reads up to each tab or line end in turn. */
    private static final class Fields {
        private final String text;
        private int at;
        private int lineEnd = -1;

        Fields(String text) {
            this.text = text;
        }

        boolean hasNext() {
            return at < text.length();
        }

        String next() {
            if (at > lineEnd) {
                int newline = text.indexOf('\n', at);
                lineEnd = newline < 0 ? text.length() : newline;
            }
            int tab = text.indexOf(TAB, at);
            int end = tab < 0 ? lineEnd : Math.min(tab, lineEnd);
            String field = text.substring(at, end);
            at = end + 1;
            return field;
        }

        /** Empty if the line has ended. */
        String optional() {
            return at > lineEnd ? "" : next();
        }

        /** For a value that very many entries have in common. */
        String shared() {
            return next().intern();
        }

        long number() {
            return Long.parseLong(next());
        }

        void skipLine() {
            at = lineEnd + 1;
        }
    }
}
