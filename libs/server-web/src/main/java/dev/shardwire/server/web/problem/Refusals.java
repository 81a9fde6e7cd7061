package dev.shardwire.server.web.problem;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Binding;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.MethodParameter;
import org.springframework.core.env.Environment;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.server.MethodNotAllowedException;
import org.springframework.web.server.MissingRequestValueException;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebInputException;

/** Turns any failure into what its caller is told, and counts it in {@code shardwire_refused_total}. */
public final class Refusals {
    private static final Logger log = LoggerFactory.getLogger(Refusals.class);
    private static final String INTERNAL_ERROR = "internal-error";

    private final String service;
    private final Limits limits;
    private final MeterRegistry meters;

    public Refusals(Limits limits, MeterRegistry meters, Environment environment) {
        this.service = environment.getRequiredProperty("spring.application.name");
        this.limits = limits;
        this.meters = meters;
        meters.counter("shardwire.refused", "code", INTERNAL_ERROR);
    }

    public static Refusal noBody() {
        return Refusal.badRequest("The request has no body. Send a JSON object.");
    }

    public Refusal of(Throwable failure) {
        Refusal refusal = translate(failure);
        if (refusal == null) {
            log.error("A request failed unexpectedly", failure);
            refusal = new Refusal(500, INTERNAL_ERROR, "The service failed unexpectedly. Its log has the cause.");
        }
        meters.counter("shardwire.refused", "code", refusal.code()).increment();
        return refusal;
    }

    private @Nullable Refusal translate(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Refusal refusal) {
                return refusal;
            }
            if (cause instanceof DataBufferLimitException) {
                return limits.tooLarge("The body");
            }
            if (cause instanceof RejectedExecutionException) {
                return Refusal.unavailable("This replica is stopping. Try another.");
            }
        }
        return failure instanceof ResponseStatusException spring
                        && spring.getStatusCode().is4xxClientError()
                ? fromSpring(spring)
                : null;
    }

    private Refusal fromSpring(ResponseStatusException e) {
        if (e instanceof MissingRequestValueException missing) {
            return Refusal.missing(missing.getName());
        }
        if (e instanceof ServerWebInputException input && input.getMethodParameter() != null) {
            MethodParameter parameter = input.getMethodParameter();
            return parameter.hasParameterAnnotation(RequestBody.class)
                    ? noBody()
                    : Binding.mustBe(parameter.getParameter().getName(), parameter.getParameterType());
        }
        if (e instanceof MethodNotAllowedException wrong) {
            return new Refusal(405, "method-not-allowed", "This path takes " + wrong.getSupportedMethods() + ".");
        }
        return switch (e.getStatusCode().value()) {
            case 404 ->
                Refusal.notFound(service
                        + " has no such path. /swagger-ui.html lists them all. Write a slash within one part as %2F.");
            case 406 -> new Refusal(406, "not-acceptable", "The 'Accept' header must allow application/json.");
            default -> Refusal.badRequest(String.valueOf(e.getReason()));
        };
    }
}
