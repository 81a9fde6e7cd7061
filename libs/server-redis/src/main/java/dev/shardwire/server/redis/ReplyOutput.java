package dev.shardwire.server.redis;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Reply} of any shape from Lettuce's parser events. */
final class ReplyOutput extends CommandOutput<byte[], byte[], Reply> {
    private record OpenList(List<Reply> items, int size) {}

    private final Deque<OpenList> open = new ArrayDeque<>(4);
    private final Runnable onProgress;

    ReplyOutput(Runnable onProgress) {
        super(ByteArrayCodec.INSTANCE, Reply.NIL);
        this.onProgress = onProgress;
    }

    @Override
    public void set(@Nullable ByteBuffer bytes) {
        add(bytes == null ? Reply.NIL : Reply.of(codec.decodeValue(bytes)));
    }

    @Override
    public void set(long number) {
        add(Reply.of(number));
    }

    @Override
    public void multi(int size) {
        if (size > 0) {
            open.push(new OpenList(new ArrayList<>(size), size));
        } else {
            add(size == 0 ? Reply.of(List.of()) : Reply.NIL);
        }
    }

    private void add(Reply reply) {
        onProgress.run();
        OpenList parent = open.peek();
        if (parent == null) {
            output = reply;
            return;
        }
        parent.items().add(reply);
        if (parent.items().size() == parent.size()) {
            add(Reply.of(open.pop().items()));
        }
    }
}
