package dev.shardwire.naming.api;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an instance is reached.
 *
 * @param scheme empty for {@code host:port}
 * @param authority host and port as written, without any user; empty for a URI such as {@code unix:/run/zone.sock}
 */
record Address(String scheme, String authority) {
    private static final int MAX_PORT = 65_535;
    /** The second choice includes the first, which is several times quicker. */
    private static final Pattern HOST_AND_PORT =
            Pattern.compile("(?:[a-zA-Z0-9._-]++|[\\p{L}\\p{M}\\p{N}._-]+|\\[[\\p{Alnum}:.%]+]):(\\d{1,5})");

    /** Null if the text is neither {@code host:port} nor a URI. */
    static @Nullable Address parse(String text) {
        if (text.indexOf('/') < 0) {
            Matcher matcher = HOST_AND_PORT.matcher(text);
            return matcher.matches() && isPort(Integer.parseInt(matcher.group(1))) ? new Address("", text) : null;
        }
        try {
            URI uri = new URI(text);
            String authority = requireNonNullElse(uri.getRawAuthority(), "");
            authority = authority.substring(authority.lastIndexOf('@') + 1);
            boolean portIsGood = !hasPort(authority) || parse(authority) != null;
            return uri.isAbsolute() && !uri.isOpaque() && portIsGood
                    ? new Address(uri.getScheme().toLowerCase(Locale.ROOT), authority)
                    : null;
        } catch (URISyntaxException e) {
            return null;
        }
    }

    boolean isSecure() {
        return scheme.equals("https") || scheme.equals("wss");
    }

    private static boolean hasPort(String authority) {
        return authority.lastIndexOf(':') > authority.lastIndexOf(']');
    }

    private static boolean isPort(int number) {
        return number > 0 && number <= MAX_PORT;
    }
}
