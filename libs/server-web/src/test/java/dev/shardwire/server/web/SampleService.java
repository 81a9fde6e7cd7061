package dev.shardwire.server.web;

import dev.shardwire.testkit.Http;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** The smallest service that follows the conventions, on a real port. */
final class SampleService implements AutoCloseable {
    private final ConfigurableApplicationContext context;

    @EnableAutoConfiguration
    static class Application {}

    SampleService(String... settings) {
        this(SampleApi.class, settings);
    }

    SampleService(Class<?> controller, String... settings) {
        Stream<String> common = Stream.of("server.port=0", "spring.application.name=sample", "logging.level.root=warn");
        String[] args = Stream.concat(common, Stream.of(settings))
                .map(setting -> "--" + setting)
                .toArray(String[]::new);
        context = new SpringApplication(Application.class, controller).run(args);
    }

    String url() {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    Http http() {
        return Http.at(url());
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    @Override
    public void close() {
        context.close();
    }
}
