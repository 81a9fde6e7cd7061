package dev.shardwire.server.web.access;

import static java.util.Objects.requireNonNull;

import dev.shardwire.server.web.request.QueryCheck;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.result.method.SyncHandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.server.ServerWebExchange;

/** Enforces {@link Needs}. As the first parameter it is resolved first, so a refused caller's body is never read. */
public final class CallerResolver implements SyncHandlerMethodArgumentResolver {
    private final QueryCheck queryCheck = new QueryCheck();

    /** The scopes of which a handler needs one, or null if it does not say. */
    public static String @Nullable [] scopesOf(HandlerMethod handler) {
        MethodParameter[] parameters = handler.getMethodParameters();
        Needs needs = parameters.length == 0 ? null : parameters[0].getParameterAnnotation(Needs.class);
        return needs == null ? null : needs.value();
    }

    public static void requireEveryHandlerGuarded(RequestMappingHandlerMapping handlers) {
        handlers.getHandlerMethods().forEach((mapping, handler) -> {
            boolean isApi = handler.getBeanType().getPackageName().startsWith("dev.shardwire");
            if (isApi && scopesOf(handler) == null) {
                throw new IllegalStateException(
                        handler + " would be open to every token. Make a '@Needs(scope) Caller' its first parameter.");
            }
        });
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return parameter.hasParameterAnnotation(Needs.class);
    }

    @Override
    public Object resolveArgumentValue(MethodParameter parameter, BindingContext context, ServerWebExchange exchange) {
        Caller caller = TokenFilter.callerOf(exchange);
        caller.require(
                requireNonNull(parameter.getParameterAnnotation(Needs.class)).value());
        queryCheck.check(parameter.getExecutable(), exchange.getRequest());
        return caller;
    }
}
