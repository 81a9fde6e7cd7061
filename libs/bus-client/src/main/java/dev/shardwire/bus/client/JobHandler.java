package dev.shardwire.bus.client;

/** Does jobs, on several threads at once. It may block for as long as it needs, as the client extends the job's time. */
public interface JobHandler extends ReceiverListener {
    /** Returning ends the job. What it throws is logged, and gives the job back as a failed attempt. */
    void handle(Job job) throws Exception;
}
