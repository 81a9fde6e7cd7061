package dev.shardwire.system.shared;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives a test class a running suite, as a {@code Suite} parameter of its constructor or of any method. The suite starts
 * when the first class asks for it, and serves one class after another until the run ends.
 *
 * <p>So a test must break nothing, use names of its own, and compare a counter with its value before. A test that stops
 * a service, harms Redis, or needs other settings or an empty Redis starts a suite of its own.
 *
 * <p>{@code ./dev test --quick} runs these classes, except for any class or method that is tagged {@code slow}.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(SharedSuiteExtension.class)
@Tag("quick")
public @interface SharedSuite {
    Setup value();
}
