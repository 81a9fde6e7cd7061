package dev.shardwire.server.web.access;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a handler's first parameter, a {@link Caller}, with the scopes of which the caller must have one. A service with a
 * {@code /v1} handler that lacks it does not start.
 */
@Target(ElementType.PARAMETER)
@Retention(RetentionPolicy.RUNTIME)
public @interface Needs {
    String[] value();
}
