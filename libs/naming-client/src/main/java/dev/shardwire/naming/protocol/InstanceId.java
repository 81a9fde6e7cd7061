package dev.shardwire.naming.protocol;

import java.text.Normalizer;

/** Names one instance of a service. */
public record InstanceId(String service, String id) {
    public InstanceId {
        service = normal(service);
        id = normal(id);
    }

    /** The form in which the registry keeps and compares names. */
    public static String normal(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) > '~') {
                return Normalizer.normalize(name, Normalizer.Form.NFC);
            }
        }
        return name;
    }

    @Override
    public String toString() {
        return service + "/" + id;
    }
}
