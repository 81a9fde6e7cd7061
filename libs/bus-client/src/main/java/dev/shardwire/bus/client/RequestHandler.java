package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.RawJson;
import org.jspecify.annotations.Nullable;

/** Answers calls, on several threads at once. It may block. */
public interface RequestHandler extends ReceiverListener {
    /**
     * @return the reply's data, as any value that {@link RawJson#of} takes or null; a {@link Reply}, to add headers; or a
     *     future or {@code Mono} of one of these
     * @throws Exception the caller gets the code and detail of a {@link ResponderError} or {@link Refusal}. Anything else
     *     is logged, and the caller gets the code {@code internal}. So it is with the codes {@code unavailable} and {@code
     *     queue-full}, which would say that the handler did not run
     */
    @Nullable
    Object handle(Request request) throws Exception;
}
