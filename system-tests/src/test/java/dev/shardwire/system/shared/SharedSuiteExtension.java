package dev.shardwire.system.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.StoreScope;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Keeps each {@link SharedSuite} in the store of the whole run, which closes it in the end. */
final class SharedSuiteExtension extends TypeBasedParameterResolver<Suite> implements AfterAllCallback {
    @Override
    public Suite resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return suiteOf(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        for (Service service : suiteOf(context).services()) {
            assertThat(service.isRunning()).as("%s still runs", service).isTrue();
            assertThat(service.log().lines().filter(line -> line.contains("ERROR")))
                    .as("errors of %s", service)
                    .isEmpty();
        }
    }

    private static Suite suiteOf(ExtensionContext context) {
        Setup setup = findAnnotation(
                        context.getRequiredTestClass(), SharedSuite.class, context.getEnclosingTestClasses())
                .orElseThrow()
                .value();
        return context.getStore(StoreScope.LAUNCHER_SESSION, Namespace.create(SharedSuite.class))
                .computeIfAbsent(setup, unused -> setup.create().start().awaitRegistered(), Suite.class);
    }
}
