package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An immutable client for one base URL. A body is JSON text, raw bytes or anything to serialize. Characters that no
 * URL may hold are escaped in a path, so {@code /v1/peers/Éowyn} and {@code ?pattern=>} can be written plainly.
 */
public final class Http {
    static {
        // Lets a test of local mode name a foreign host.
        System.setProperty("jdk.httpclient.allowRestrictedHeaders", "host");
    }

    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private static final Pattern NEEDS_ESCAPE = Pattern.compile("[^\\w\\-.~:/?@!$&'()*+,;=%]+");

    private final String baseUrl;
    private final Map<String, String> headers;
    private final Duration timeout;

    private Http(String baseUrl, Map<String, String> headers, Duration timeout) {
        this.baseUrl = baseUrl;
        this.headers = headers;
        this.timeout = timeout;
    }

    public static Http at(String baseUrl) {
        return new Http(baseUrl, Map.of(), Wait.PATIENCE);
    }

    /** Escapes text for use as one path segment or query value. */
    public static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public Http token(String token) {
        return header("Authorization", "Bearer " + token);
    }

    public Http header(String name, String value) {
        Map<String, String> more = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        more.putAll(headers);
        more.put(name, value);
        return new Http(baseUrl, more, timeout);
    }

    public Http timeout(Duration timeout) {
        return new Http(baseUrl, headers, timeout);
    }

    public Reply get(String path) {
        return send("GET", path, null);
    }

    public Reply delete(String path) {
        return send("DELETE", path, null);
    }

    public Reply post(String path, Object body) {
        return send("POST", path, body);
    }

    public Reply put(String path, Object body) {
        return send("PUT", path, body);
    }

    public Reply patch(String path, Object body) {
        return send("PATCH", path, body);
    }

    public Reply send(String method, String path, @Nullable Object body) {
        HttpResponse<String> response =
                Unchecked.get(() -> CLIENT.send(request(method, path, body), BodyHandlers.ofString()));
        return Reply.of(response, response.body());
    }

    /** For long polls and races. */
    public CompletableFuture<Reply> sendAsync(String method, String path, @Nullable Object body) {
        return CLIENT.sendAsync(request(method, path, body), BodyHandlers.ofString())
                .thenApply(response -> Reply.of(response, response.body()));
    }

    /** Opens a feed as an event stream. */
    public EventStream events(String path) {
        HttpRequest request = header("Accept", "text/event-stream").request("GET", path, null);
        return new EventStream(Unchecked.get(() -> CLIENT.send(request, BodyHandlers.ofInputStream())));
    }

    /** Opens a WebSocket, or throws {@link TestSocket.Refused}. */
    public TestSocket socket(String path) {
        WebSocket.Builder builder = CLIENT.newWebSocketBuilder().connectTimeout(timeout);
        headers.forEach(builder::header);
        return TestSocket.open(builder, uri(baseUrl.replaceFirst("^http", "ws"), path));
    }

    private HttpRequest request(String method, String path, @Nullable Object body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri(baseUrl, path)).timeout(timeout);
        if (body != null) {
            request.header("Content-Type", "application/json");
        }
        headers.forEach(request::setHeader);
        return request.method(method, publisher(body)).build();
    }

    private static BodyPublisher publisher(@Nullable Object body) {
        if (body == null) {
            return BodyPublishers.noBody();
        }
        return body instanceof byte[] raw
                ? BodyPublishers.ofByteArray(raw)
                : BodyPublishers.ofString(TestJson.text(body));
    }

    private static URI uri(String base, String path) {
        return URI.create(base + NEEDS_ESCAPE.matcher(path).replaceAll(match -> escape(match.group())));
    }
}
