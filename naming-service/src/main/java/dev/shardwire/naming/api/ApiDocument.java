package dev.shardwire.naming.api;

import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.stereotype.Component;

/** The tags are in the order in which their examples work, and each names a class of a generated client. */
@Component
@OpenAPIDefinition(
        info =
                @Info(
                        title = "Shardwire naming service",
                        version = "1",
                        description = "Servers register here and find each other. Try the calls from top to bottom."
                                + " The WebSocket at `/v1/ws` is described in [AsyncAPI](../v3/asyncapi.json)."),
        tags = {
            @Tag(name = ApiDocument.REGISTER),
            @Tag(name = ApiDocument.LOOK_UP),
            @Tag(name = ApiDocument.DRAIN),
            @Tag(name = ApiDocument.UNREGISTER),
            @Tag(name = ApiDocument.FOLLOW),
            @Tag(name = ApiDocument.OPERATE)
        })
final class ApiDocument {
    static final String REGISTER = "Registration";
    static final String LOOK_UP = "Lookup";
    static final String DRAIN = "Draining";
    static final String UNREGISTER = "Removal";
    static final String FOLLOW = "Changes";
    static final String OPERATE = "Monitoring";
}
