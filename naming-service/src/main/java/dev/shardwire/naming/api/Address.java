package dev.shardwire.naming.api;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.protocol.Entry;
import io.netty.util.NetUtil;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an instance is reached.
 *
 * @param scheme empty for {@code host:port}
 * @param authority host and port as written, without any user; empty for a URI such as {@code unix:/run/zone.sock}
 */
public record Address(String scheme, String authority) {
    private static final int MAX_PORT = 65_535;
    private static final int MAX_PORT_DIGITS = 5;
    private static final Set<String> WEB_SCHEMES = Set.of("http", "https", "ws", "wss");
    private static final Pattern IPV6 = Pattern.compile("\\[[\\p{Alnum}:.%]++]");
    private static final Pattern DOTTED_NUMBERS = Pattern.compile("\\d++\\.[\\d.]*+");
    /** The second choice includes the first, which is several times quicker. */
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]*+|[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}._-]*+");

    public static List<Address> allOf(Entry entry) {
        return entry.addresses().stream()
                .flatMap(text -> Stream.ofNullable(parse(text)))
                .toList();
    }

    /** Null if the text is neither {@code host:port} nor a URI. */
    public static @Nullable Address parse(String text) {
        if (text.indexOf('/') < 0) {
            return isHostAndPort(text) ? new Address("", text) : null;
        }
        URI uri;
        try {
            uri = new URI(text);
        } catch (URISyntaxException e) {
            return null;
        }
        if (!uri.isAbsolute() || uri.isOpaque()) {
            return null;
        }
        String scheme = uri.getScheme().toLowerCase(Locale.ROOT);
        String authority = requireNonNullElse(uri.getRawAuthority(), "");
        authority = authority.substring(authority.lastIndexOf('@') + 1);
        // Other schemes have their own ideas of an authority, or none.
        boolean isGood =
                hasPort(authority) ? isHostAndPort(authority) : !WEB_SCHEMES.contains(scheme) || isHost(authority);
        return isGood ? new Address(scheme, authority) : null;
    }

    /** An IPv6 address is in brackets. */
    public String host() {
        return hasPort(authority) ? authority.substring(0, authority.lastIndexOf(':')) : authority;
    }

    /** The one that it names, or that of a web scheme; or else 0. */
    public int port() {
        if (hasPort(authority)) {
            return Integer.parseInt(authority.substring(authority.lastIndexOf(':') + 1));
        }
        int ofWebScheme = isSecure() ? 443 : 80;
        return WEB_SCHEMES.contains(scheme) ? ofWebScheme : 0;
    }

    public boolean isSecure() {
        return scheme.equals("https") || scheme.equals("wss");
    }

    private static boolean hasPort(String authority) {
        return authority.lastIndexOf(':') > authority.lastIndexOf(']');
    }

    private static boolean isHostAndPort(String text) {
        int colon = text.lastIndexOf(':');
        return colon > 0 && isHost(text.substring(0, colon)) && isPort(text.substring(colon + 1));
    }

    private static boolean isHost(String host) {
        if (host.startsWith("[")) {
            return IPV6.matcher(host).matches() && NetUtil.isValidIpV6Address(host);
        }
        // Digits without a dot are a name, as a container's may be.
        return NetUtil.isValidIpV4Address(host)
                || (NAME.matcher(host).matches()
                        && !DOTTED_NUMBERS.matcher(host).matches()
                        && !host.contains(".."));
    }

    private static boolean isPort(String text) {
        int number = 0;
        for (int i = 0; i < text.length(); i++) {
            char digit = text.charAt(i);
            if (digit < '0' || digit > '9' || i == MAX_PORT_DIGITS) {
                return false;
            }
            number = 10 * number + digit - '0';
        }
        return number > 0 && number <= MAX_PORT;
    }
}
