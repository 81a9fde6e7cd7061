package dev.shardwire.wire;

/**
 * A responder's own answer that a call failed. A handler throws it, and the caller's future fails with it. Its {@link
 * #code} is always {@code responder-error}, so that no responder can pass for the service.
 */
public final class ResponderError extends Refusal {
    public static final String CODE = "responder-error";

    private final String errorCode;
    private final String errorDetail;

    /** @param errorCode a stable name for the caller's program, such as {@code no-gold} */
    public ResponderError(String errorCode, String errorDetail) {
        super(422, CODE, errorCode + ": " + errorDetail);
        this.errorCode = errorCode;
        this.errorDetail = errorDetail;
    }

    public String errorCode() {
        return errorCode;
    }

    public String errorDetail() {
        return errorDetail;
    }
}
