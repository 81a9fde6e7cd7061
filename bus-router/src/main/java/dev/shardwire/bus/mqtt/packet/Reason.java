package dev.shardwire.bus.mqtt.packet;

import java.util.Locale;

/** MQTT 5's reason codes, as far as the router sends them. */
public enum Reason {
    SUCCESS(0),
    NO_MATCHING_SUBSCRIBERS(0x10),
    NO_SUBSCRIPTION_EXISTED(0x11),
    UNSPECIFIED_ERROR(0x80),
    MALFORMED_PACKET(0x81),
    PROTOCOL_ERROR(0x82),
    IMPLEMENTATION_SPECIFIC_ERROR(0x83),
    UNSUPPORTED_PROTOCOL_VERSION(0x84),
    CLIENT_IDENTIFIER_NOT_VALID(0x85),
    BAD_USER_NAME_OR_PASSWORD(0x86),
    NOT_AUTHORIZED(0x87),
    SERVER_UNAVAILABLE(0x88),
    SERVER_BUSY(0x89),
    SERVER_SHUTTING_DOWN(0x8B),
    BAD_AUTHENTICATION_METHOD(0x8C),
    KEEP_ALIVE_TIMEOUT(0x8D),
    SESSION_TAKEN_OVER(0x8E),
    TOPIC_FILTER_INVALID(0x8F),
    TOPIC_NAME_INVALID(0x90),
    PACKET_IDENTIFIER_NOT_FOUND(0x92),
    RECEIVE_MAXIMUM_EXCEEDED(0x93),
    TOPIC_ALIAS_INVALID(0x94),
    PACKET_TOO_LARGE(0x95),
    QUOTA_EXCEEDED(0x97),
    ADMINISTRATIVE_ACTION(0x98),
    MAXIMUM_CONNECT_TIME(0xA0);

    private final int code;

    Reason(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    public boolean canEndAConnection() {
        return code >= UNSPECIFIED_ERROR.code && this != TOPIC_FILTER_INVALID && this != PACKET_IDENTIFIER_NOT_FOUND;
    }

    /** As the meters spell it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A CONNACK may not carry the reasons for which an accepted connection ends. */
    Reason inConnAck() {
        return switch (this) {
            case SERVER_BUSY, SERVER_SHUTTING_DOWN, SESSION_TAKEN_OVER, ADMINISTRATIVE_ACTION, KEEP_ALIVE_TIMEOUT ->
                SERVER_UNAVAILABLE;
            case MAXIMUM_CONNECT_TIME -> BAD_USER_NAME_OR_PASSWORD;
            default -> this;
        };
    }

    /** For a CONNACK of MQTT 3; 0 if that has no word for it. */
    int returnCode() {
        return switch (inConnAck()) {
            case UNSUPPORTED_PROTOCOL_VERSION -> 1;
            case CLIENT_IDENTIFIER_NOT_VALID -> 2;
            case SERVER_UNAVAILABLE, QUOTA_EXCEEDED -> 3;
            case BAD_USER_NAME_OR_PASSWORD -> 4;
            case NOT_AUTHORIZED -> 5;
            default -> 0;
        };
    }
}
