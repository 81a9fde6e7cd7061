package dev.shardwire.server.web.openapi;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.CallerResolver;
import dev.shardwire.server.web.problem.Problem;
import dev.shardwire.wire.json.RawJson;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import io.swagger.v3.oas.models.servers.Server;
import java.util.List;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.web.method.HandlerMethod;

/** Adds the problem response and the scopes to every operation, and in token mode the Authorize button. */
public final class ApiConventions implements GlobalOpenApiCustomizer, GlobalOperationCustomizer {
    private static final String PROBLEM = "application/problem+json";
    private static final String SCHEME = "token";

    private final boolean tokenMode;

    public ApiConventions(boolean tokenMode) {
        this.tokenMode = tokenMode;
        SpringDocUtils.getConfig()
                .addRequestWrapperToIgnore(Caller.class)
                .replaceWithClass(RawJson.class, Object.class);
    }

    @Override
    public void customise(OpenAPI api) {
        // Relative to the document at v3/api-docs, so that it holds under whatever host and path a proxy gives it.
        api.setServers(List.of(new Server().url("../")));
        ModelConverters.getInstance(true).read(Problem.class).forEach(api::schema);
        if (tokenMode) {
            api.schemaRequirement(
                    SCHEME,
                    new SecurityScheme()
                            .type(SecurityScheme.Type.HTTP)
                            .scheme("bearer")
                            .bearerFormat("JWT"));
            api.addSecurityItem(new SecurityRequirement().addList(SCHEME));
        }
    }

    @Override
    public Operation customize(Operation operation, HandlerMethod handler) {
        List<String> scopes = List.of(requireNonNullElse(CallerResolver.scopesOf(handler), new String[0]));
        operation.addExtension("x-scopes", scopes);
        if (tokenMode) {
            operation.setDescription((requireNonNullElse(operation.getDescription(), "") + "\n\nScope: `"
                            + String.join("` or `", scopes) + "`.")
                    .strip());
        }
        operation
                .getResponses()
                .addApiResponse("default", new ApiResponse().description("A refusal that names its cause"));
        operation.getResponses().forEach((status, response) -> {
            // A refusal with fields of its own has described itself.
            boolean isDescribed =
                    response.getContent() != null && response.getContent().containsKey(PROBLEM);
            if (!status.startsWith("2") && !isDescribed) {
                response.setContent(new Content()
                        .addMediaType(
                                PROBLEM, new MediaType().schema(new Schema<>().$ref("#/components/schemas/Problem"))));
            }
        });
        return operation;
    }
}
