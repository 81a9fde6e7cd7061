package dev.shardwire.naming.dns;

/** What became of a query: its response code, and its label in the meter. */
enum Outcome {
    ANSWERED(0),
    TRUNCATED(0),
    MALFORMED(1),
    FAILED(2),
    NO_SUCH_NAME(3),
    NOT_IMPLEMENTED(4),
    REFUSED(5),
    BAD_VERSION(16),

    /** Nothing was sent. */
    DROPPED(2);

    final int code;

    Outcome(int code) {
        this.code = code;
    }
}
