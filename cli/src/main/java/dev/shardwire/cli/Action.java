package dev.shardwire.cli;

/** A subcommand whose arguments have been parsed. It throws a {@link Failure} if it does not succeed. */
interface Action {
    void run(Invocation invocation);
}
