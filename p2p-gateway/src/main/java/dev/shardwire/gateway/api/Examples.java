package dev.shardwire.gateway.api;

/** The values that Swagger UI starts with. They make one story when the calls are tried from top to bottom. */
final class Examples {
    static final String PEER = "Éowyn-ArgentDawn";

    static final String CONNECTED = "Faramir-ArgentDawn";

    static final String SETTINGS = """
            {"throttle": "default", "ignore": ["Gríma-ArgentDawn"]}""";

    static final String SEND = """
            {"target": "Éowyn-ArgentDawn", "prefix": "NOTE", "data": {"text": "well met", "level": 60}, "priority": "NORMAL"}""";

    static final String INSPECT = """
            {"prefix": "NOTE", "data": {"text": "well met", "level": 60}}""";

    static final String INSPECT_PACKETS = """
            {"packets": ["AQECXjFeVF5OMV5TTk9URV5OMl5Td2VsbH5gbWV0XnReXg=="]}""";

    static final String REQUEST = """
            {"target": "Faramir-ArgentDawn", "prefix": "TRADE", "data": {"item": "sword"}, "timeoutMs": 2000}""";

    static final String GROUP = "ship";
    static final String HISTORY = """
            {"history": 50}""";
    static final String ROLE = """
            {"role": "member"}""";

    static final String CHEATER = "Gríma-ArgentDawn";
    static final String KICK = """
            {"reason": "Away for too long"}""";
    static final String BAN = """
            {"reason": "Cheating", "seconds": 86400}""";

    private Examples() {}
}
