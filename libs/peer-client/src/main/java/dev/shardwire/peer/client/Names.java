package dev.shardwire.peer.client;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;

/** Spells names as the gateway does, so that its frames match them. Their length is for the gateway to judge. */
final class Names {
    private static final Limits ANY_LENGTH = new Limits(Integer.MAX_VALUE, Integer.MAX_VALUE, 1 << 16);

    private Names() {}

    static String of(String field, String typed) {
        return ANY_LENGTH.name(field, typed);
    }

    static String ofGroup(String typed) {
        return BusPath.parse("bus", typed, ANY_LENGTH).text();
    }

    static String ofTarget(String typed) {
        return typed.startsWith("/") ? ofGroup(typed) : of("target", typed);
    }
}
