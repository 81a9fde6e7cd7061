package dev.shardwire.wire.socket;

/** Why a socket closed: the code and reason of its close frame. */
public record CloseReason(int code, String reason) {
    public static final CloseReason NORMAL = new CloseReason(1000, "closed");
    /** A client leaves this replica, and means to return to one. */
    public static final CloseReason RECONNECTING = new CloseReason(1001, "reconnecting");
    /** The connection ended without a close frame. Never sent. */
    public static final CloseReason LOST = new CloseReason(1006, "lost");

    public static final CloseReason TOO_LARGE = new CloseReason(1009, "too-large");
    public static final CloseReason INTERNAL_ERROR = new CloseReason(1011, "internal-error");
    public static final CloseReason RESTARTING = new CloseReason(1012, "restarting");
    public static final CloseReason UNAVAILABLE = new CloseReason(1013, "unavailable");
    public static final CloseReason SILENT = new CloseReason(4000, "silent");
    public static final CloseReason SLOW_CONSUMER = new CloseReason(4001, "slow-consumer");
    public static final CloseReason TOKEN_EXPIRED = new CloseReason(4002, "token-expired");
    public static final CloseReason SUPERSEDED = new CloseReason(4003, "superseded");
    public static final CloseReason KICKED = new CloseReason(4007, "kicked");
    public static final CloseReason BANNED = new CloseReason(4008, "banned");

    public boolean isClean() {
        return code == NORMAL.code;
    }
}
