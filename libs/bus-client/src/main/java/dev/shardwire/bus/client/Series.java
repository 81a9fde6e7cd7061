package dev.shardwire.bus.client;

/** The ids or the cursors of a run, which count up in their last part. */
record Series(String prefix, int first) {
    static Series from(String first) {
        int cut = first.lastIndexOf('.') + 1;
        return new Series(first.substring(0, cut), Integer.parseInt(first, cut, first.length(), 10));
    }

    String at(int offset) {
        return prefix + (first + offset);
    }
}
