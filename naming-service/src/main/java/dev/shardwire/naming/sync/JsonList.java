package dev.shardwire.naming.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.registry.Instance;
import java.nio.ByteBuffer;
import java.util.List;

/** Writes instances into JSON from the bytes that they already have, in an array of just the right size. */
public final class JsonList {
    private JsonList() {}

    public static int length(List<Instance> instances) {
        int commas = Math.max(0, instances.size() - 1);
        return commas + instances.stream().mapToInt(Instance::jsonLength).sum();
    }

    /** The instances, separated by commas, between two pieces of JSON. */
    public static byte[] between(String head, List<Instance> instances, String tail) {
        byte[] before = head.getBytes(UTF_8);
        byte[] after = tail.getBytes(UTF_8);
        ByteBuffer out = ByteBuffer.allocate(before.length + length(instances) + after.length);
        out.put(before);
        for (Instance instance : instances) {
            if (out.position() > before.length) {
                out.put((byte) ',');
            }
            instance.writeJson(out);
        }
        return out.put(after).array();
    }
}
