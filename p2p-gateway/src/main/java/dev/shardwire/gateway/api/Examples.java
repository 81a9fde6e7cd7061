package dev.shardwire.gateway.api;

/** The values that Swagger UI starts with. They make one story when the calls are tried from top to bottom. */
final class Examples {
    static final String PEER = "Éowyn-ArgentDawn";

    static final String SETTINGS = """
            {"throttle": "default", "ignore": ["Gríma-ArgentDawn"]}""";

    static final String SEND = """
            {"target": "Éowyn-ArgentDawn", "prefix": "NOTE", "data": {"text": "well met", "level": 60}, "priority": "NORMAL"}""";

    static final String INSPECT = """
            {"prefix": "NOTE", "data": {"text": "well met", "level": 60}}""";

    static final String INSPECT_PACKETS = """
            {"packets": ["AQECXjFeVF5OMV5TTk9URV5OMl5Td2VsbH5gbWV0XnReXg=="]}""";

    private Examples() {}
}
