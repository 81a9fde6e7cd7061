package dev.shardwire.bus.simulation;

import java.util.List;

/**
 * The steps that one message takes in one log entry.
 *
 * @param landed whether they are its last
 */
public record Progress(String messageId, List<Step> steps, boolean landed) {}
