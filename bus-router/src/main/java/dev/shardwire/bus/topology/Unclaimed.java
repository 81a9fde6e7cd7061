package dev.shardwire.bus.topology;

/** An edit cannot be planned until this root has been claimed. */
public final class Unclaimed extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient NewRoot root;

    public Unclaimed(NewRoot root) {
        super(null, null, false, false);
        this.root = root;
    }

    public NewRoot root() {
        return root;
    }
}
