package dev.shardwire.bus.commit;

/** An edit cannot be planned until a paused or deleted world has taken the steps that are due, or it would change their outcome. */
final class StepsDue extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String world;
    private final long nowMicros;

    StepsDue(String world, long nowMicros) {
        super(null, null, false, false);
        this.world = world;
        this.nowMicros = nowMicros;
    }

    String world() {
        return world;
    }

    long nowMicros() {
        return nowMicros;
    }
}
