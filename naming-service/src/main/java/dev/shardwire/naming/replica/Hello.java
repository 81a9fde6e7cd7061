package dev.shardwire.naming.replica;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.session.Claim;
import dev.shardwire.naming.sync.Watch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A socket's opening request, checked.
 *
 * @param session null if the socket names none
 * @param register the session's entries; null if it keeps whatever it holds
 * @param more whether the list goes on in {@code register} frames, up to {@code listed}
 */
public record Hello(
        @Nullable String session,
        long attempt,
        @Nullable Cursor cursor,
        Watch watch,
        @Nullable List<Claim> register,
        boolean more) {}
