package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** A stream of server-sent events. Events without data, such as keep-alive comments, are left out. */
public final class EventStream implements AutoCloseable {
    /** A field that the event lacks is an empty text. */
    public record Event(String id, String name, String data) {
        public JsonNode json() {
            return TestJson.parse(data);
        }
    }

    private final Mailbox<Event> events = new Mailbox<>();
    private final InputStream body;
    private final Thread reader = new Thread(this::read, "event-stream");

    EventStream(HttpResponse<InputStream> response) {
        body = response.body();
        if (response.statusCode() != 200) {
            Reply.of(response, new String(Unchecked.get(body::readAllBytes), UTF_8))
                    .expect(200);
        }
        reader.setDaemon(true);
        reader.start();
    }

    public Event next() {
        return await(event -> true);
    }

    /** Takes the first event that matches, and leaves the others. */
    public Event await(Predicate<Event> matches) {
        return events.take("such event", matches, Wait.PATIENCE);
    }

    /** Takes the events that have arrived, without waiting. */
    public List<Event> drain() {
        return events.drain();
    }

    public void awaitEnd() {
        Wait.until("the event stream to end", () -> !reader.isAlive());
    }

    @Override
    public void close() {
        Unchecked.run(body::close);
    }

    private void read() {
        try (var lines = new BufferedReader(new InputStreamReader(body, UTF_8))) {
            Map<String, String> fields = new HashMap<>();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String[] field = line.split(": ?", 2);
                if (field.length == 2) {
                    fields.merge(field[0], field[1], (earlier, later) -> earlier + "\n" + later);
                } else if (line.isEmpty()) {
                    dispatch(fields);
                    fields.clear();
                }
            }
            events.end("the stream ended");
        } catch (IOException e) {
            events.end("the stream broke: " + e);
        }
    }

    private void dispatch(Map<String, String> fields) {
        String data = fields.get("data");
        if (data != null) {
            events.add(new Event(fields.getOrDefault("id", ""), fields.getOrDefault("event", ""), data));
        }
    }
}
