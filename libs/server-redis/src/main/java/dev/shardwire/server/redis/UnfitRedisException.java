package dev.shardwire.server.redis;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Redis answers, but the service could not keep its promises on it. */
final class UnfitRedisException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnfitRedisException(String reason) {
        super("This Redis cannot be used: " + reason + ".");
    }

    /** Has Spring Boot print the reason in place of a stack trace. */
    static final class Analyzer extends AbstractFailureAnalyzer<UnfitRedisException> {
        @Override
        protected FailureAnalysis analyze(Throwable failure, UnfitRedisException cause) {
            return new FailureAnalysis(
                    cause.getMessage(), "Correct that, or point spring.data.redis.* at another Redis.", cause);
        }
    }
}
