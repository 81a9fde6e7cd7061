package dev.shardwire.bus.client;

import java.util.concurrent.CompletionStage;

/** Starts jobs. The client extends a job's time until its future completes. */
public interface AsyncJobHandler extends ReceiverListener {
    /** The future's success ends the job. Its failure is logged, and gives the job back as a failed attempt. */
    CompletionStage<?> handle(Job job) throws Exception;
}
