package dev.shardwire.bus.mqtt.packet;

import dev.shardwire.bus.commit.SessionStep;
import dev.shardwire.wire.Refusal;

/** Why a packet was not carried out, or a connection ends. Like a {@link Refusal}, it carries no stack trace. */
public final class MqttRefusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;
    private final String detail;

    public MqttRefusal(Reason reason, String detail) {
        super(detail, null, false, false);
        this.reason = reason;
        this.detail = detail;
    }

    public static MqttRefusal of(Refusal refusal) {
        Reason reason = switch (refusal.status()) {
            case 401 -> Reason.BAD_USER_NAME_OR_PASSWORD;
            case 403 -> Reason.NOT_AUTHORIZED;
            case 413, 429 -> Reason.QUOTA_EXCEEDED;
            case 500 -> Reason.UNSPECIFIED_ERROR;
            case 503 -> Reason.SERVER_BUSY;
            default ->
                refusal.code().equals(SessionStep.LOST)
                        ? Reason.SESSION_TAKEN_OVER
                        : Reason.IMPLEMENTATION_SPECIFIC_ERROR;
        };
        return new MqttRefusal(reason, refusal.detail());
    }

    public static MqttRefusal protocolError(String detail) {
        return new MqttRefusal(Reason.PROTOCOL_ERROR, detail);
    }

    static MqttRefusal malformed(String detail) {
        return new MqttRefusal(Reason.MALFORMED_PACKET, detail);
    }

    public Reason reason() {
        return reason;
    }

    public String detail() {
        return detail;
    }

    /** Otherwise the outcome is unknown, and only a new connection has a client send the packet again. */
    public boolean isFinal() {
        return reason != Reason.SERVER_BUSY && reason != Reason.SESSION_TAKEN_OVER;
    }
}
