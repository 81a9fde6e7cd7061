package dev.shardwire.peer.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.json.RawJson;
import org.jspecify.annotations.Nullable;

/** Answers calls, on several threads at once. It may block. */
public interface PeerRequestHandler {
    /**
     * @return the reply's data, as any value that {@link RawJson#of} takes or null, or a future or {@code Mono} of one
     * @throws Exception the caller gets the code and detail of a {@link ResponderError} or {@link Refusal}. Anything else
     *     is logged, and the caller gets the code {@code internal}
     */
    @Nullable
    Object handle(PeerRequest request) throws Exception;
}
