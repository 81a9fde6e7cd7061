package dev.shardwire.server.redis;

import java.util.List;

/**
 * The one argument of a script that it only passes to {@code append}. Lua hashes every byte of its arguments, so a large one
 * is staged under a key first, and the script gets that key's name in its place.
 */
public record Payload(byte[] bytes) {
    /** Below this, the second command costs more than it saves. */
    private static final int STAGED_FROM_BYTES = 32 * 1024;

    /** The index of the argument to stage, or -1. A script that runs on a full Redis must not depend on a write before it. */
    static int toStage(Script script, List<?> arguments) {
        for (int i = 0; script.needsRoom() && i < arguments.size(); i++) {
            if (arguments.get(i) instanceof Payload payload) {
                return payload.bytes.length >= STAGED_FROM_BYTES ? i : -1;
            }
        }
        return -1;
    }
}
