package dev.shardwire.bus.redis;

import static dev.shardwire.bus.redis.CommitScript.add;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.BusSettings;
import dev.shardwire.bus.commit.QueueWrite;
import dev.shardwire.bus.commit.Write;
import dev.shardwire.bus.log.Encoder;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.queue.StoredJob;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** The lists of {@code commit-queues.lua}. They come ready to store, as a job costs far more in Lua than here. */
final class QueueArguments {
    /** What Redis takes for a job beside its body. */
    private static final int JOB_OVERHEAD_BYTES = 256;

    private QueueArguments() {}

    /** A message that becomes a job in one queue or more. */
    private static final class Message {
        final int index;
        final LoggedMessage logged;
        final String senderBusId;
        final byte[] body;
        int queues;

        Message(QueueWrite.Body stored, LoggedMessage logged) {
            this.logged = logged;
            index = stored.index();
            senderBusId = requireNonNullElse(stored.senderBusId(), StoredJob.NONE);
            Envelope envelope = logged.envelope();
            var withoutAudience = new Envelope(
                    envelope.topic(),
                    envelope.sender(),
                    envelope.size(),
                    new Audience.Buses(List.of()),
                    envelope.atMicros());
            body = Encoder.message(new LoggedMessage(withoutAudience, logged.data(), null, logged.attributes()));
        }

        int bytes() {
            return body.length + JOB_OVERHEAD_BYTES;
        }

        /** As {@code jobs.lua} lays it out, but for the position. */
        String job() {
            return bytes()
                    + (queues > 1 ? " 1 " : " 0 ")
                    + senderBusId
                    + ' '
                    + requireNonNullElse(logged.publishedAs(), StoredJob.NONE)
                    + ' '
                    + logged.attributes().subject();
        }
    }

    static void addTo(List<Object> arguments, Write write, BusSettings settings) {
        QueueWrite queues = write.queues();
        Collections.addAll(
                arguments,
                1,
                settings.maxQueueDepth(),
                settings.maxQueuedSize().toBytes(),
                settings.maxQueueIdleTime().toMillis());
        addJobs(arguments, write);
        add(
                arguments,
                Stream.concat(write.batch().queues().opened().stream(), queues.changed().stream())
                        .toList(),
                queue -> List.of(queue.id(), queue.text(), queue.owner()));
        add(
                arguments,
                queues.closings(),
                closing -> List.of(
                        closing.queue().id(),
                        closing.reason().code(),
                        closing.lastPath().text()));
        add(
                arguments,
                queues.drops(),
                jobs -> List.of(
                        jobs.queue().id(),
                        jobs.queue().owner(),
                        jobs.listed().get(0),
                        jobs.listed().size()));
    }

    private static void addJobs(List<Object> arguments, Write write) {
        Map<Integer, Message> messages = new LinkedHashMap<>();
        for (QueueWrite.Body body : write.queues().bodies()) {
            messages.put(body.index(), new Message(body, write.batch().message(body.index())));
        }
        List<List<?>> inflows = new ArrayList<>();
        Map<String, List<Integer>> indexesByQueue = new LinkedHashMap<>();
        write.queues().jobs().forEach((inflow, indexes) -> {
            String id = inflow.queue().id();
            indexes.forEach(index -> requireNonNull(messages.get(index)).queues++);
            indexesByQueue.computeIfAbsent(id, first -> new ArrayList<>()).addAll(indexes);
            String sizes =
                    joined(indexes, index -> requireNonNull(messages.get(index)).bytes());
            inflows.add(List.of(id, inflow.queue().owner(), inflow.subject(), sizes));
        });
        indexesByQueue.values().forEach(Collections::sort);

        add(arguments, messages.values(), message -> List.of(message.index, message.job(), message.body));
        add(
                arguments,
                messages.values().stream().filter(message -> message.queues > 1).toList(),
                message -> List.of(message.index, message.queues));
        add(arguments, inflows, inflow -> inflow);
        add(
                arguments,
                indexesByQueue.entrySet(),
                queue -> List.of(queue.getKey(), joined(queue.getValue(), index -> index)));
    }

    private static String joined(List<Integer> indexes, ToIntFunction<Integer> number) {
        var text = new StringBuilder();
        indexes.forEach(index -> text.append(number.applyAsInt(index)).append(' '));
        return text.toString();
    }
}
