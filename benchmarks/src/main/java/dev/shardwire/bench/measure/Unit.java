package dev.shardwire.bench.measure;

/** What a figure counts, and so which way is ahead. */
public record Unit(String label, boolean moreIsBetter) {
    public static Unit perSecond(String things) {
        return new Unit(things + "/s", true);
    }

    public static Unit cost(String label) {
        return new Unit(label, false);
    }

    /** Above 1 when we are ahead. */
    double ratio(double ours, double peer) {
        return moreIsBetter ? ours / peer : peer / ours;
    }
}
