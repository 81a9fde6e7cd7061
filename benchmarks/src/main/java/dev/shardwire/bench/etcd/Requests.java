package dev.shardwire.bench.etcd;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Payloads;
import java.util.List;

/** etcd's requests in the Protocol Buffers encoding. Each result is valid until the next call. */
final class Requests {
    private static final int KEY = 1;
    private static final int VALUE = 2;
    private static final int RANGE_END = 2;
    private static final int CREATE_WATCH = 1;
    private static final int ON_SUCCESS = 2;
    private static final int PUT_OPERATION = 2;

    private final List<byte[]> keys;
    private final Payloads values;
    private final Bytes put = new Bytes();
    private final Bytes operation = new Bytes();
    private final Bytes transaction = new Bytes();

    Requests(List<String> keys, Payloads values) {
        this.keys = keys.stream().map(Bytes::of).toList();
        this.values = values;
    }

    static Bytes watch(String key, String rangeEnd) {
        var create = new Bytes();
        field(create, KEY, key.length()).add(key);
        field(create, RANGE_END, rangeEnd.length()).add(rangeEnd);
        return field(new Bytes(), CREATE_WATCH, create.size()).add(create);
    }

    Bytes put(long number) {
        byte[] key = keys.get((int) (number % keys.size()));
        field(put.clear(), KEY, key.length).add(key);
        values.write(number, field(put, VALUE, values.length(number)));
        return put;
    }

    Bytes transaction(long first, int count) {
        transaction.clear();
        for (long number = first; number < first + count; number++) {
            field(operation.clear(), PUT_OPERATION, put(number).size()).add(put);
            field(transaction, ON_SUCCESS, operation.size()).add(operation);
        }
        return transaction;
    }

    /** Opens a length-delimited field, whose content the caller adds. */
    private static Bytes field(Bytes target, int number, int length) {
        target.addByte((number << 3) | 2);
        int rest = length;
        for (; rest > 0x7F; rest >>= 7) {
            target.addByte(rest | 0x80);
        }
        return target.addByte(rest);
    }
}
