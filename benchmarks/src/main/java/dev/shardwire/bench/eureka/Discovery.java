package dev.shardwire.bench.eureka;

import java.util.Set;

/** A registry, instances that come and go, and one client of the registry's own library that watches them. */
interface Discovery extends AutoCloseable {
    String SERVICE = "zone";

    void register(String id);

    /** Its process dies, so the kernel closes its connections. */
    void crash(String id);

    /** Its machine dies, so nothing more is heard from it. */
    void silence(String id);

    /** The ids in the watching client's local view. */
    Set<String> seen();

    @Override
    void close();
}
