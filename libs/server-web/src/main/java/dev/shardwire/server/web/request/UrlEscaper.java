package dev.shardwire.server.web.request;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequest;
import java.util.HexFormat;

/**
 * Escapes what people type into a URL as it is, such as {@code pattern=ship.>} or {@code Éowyn}. Left alone, the first is a
 * 400 with no body, the second arrives as other letters, and a name in a path is cut short at its {@code ;}.
 */
@ChannelHandler.Sharable
public final class UrlEscaper extends ChannelInboundHandlerAdapter {
    private static final String NOT_IN_URLS = "\"#;<>[\\]^`{|}";

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (message instanceof HttpRequest request && request.uri().startsWith("/")) {
            request.setUri(escape(request.uri()));
        }
        ctx.fireChannelRead(message);
    }

    /** @param url one char for each byte received */
    static String escape(String url) {
        StringBuilder escaped = new StringBuilder(url.length());
        for (int i = 0; i < url.length(); i++) {
            char c = url.charAt(i);
            if (c <= ' ' || c > '~' || NOT_IN_URLS.indexOf(c) >= 0 || (c == '%' && !startsEscape(url, i))) {
                escaped.append('%').append(HexFormat.of().toHexDigits((byte) c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }

    private static boolean startsEscape(String url, int at) {
        return at + 2 < url.length()
                && HexFormat.isHexDigit(url.charAt(at + 1))
                && HexFormat.isHexDigit(url.charAt(at + 2));
    }
}
