package dev.shardwire.server.web.call;

import io.swagger.v3.oas.annotations.media.Schema;

/** Only describes a response: a problem, with the responder's own error in it. */
public record CallRefused(
        @Schema(example = "Unprocessable Content") String title,
        @Schema(example = "422") int status,
        @Schema(example = "responder-error") String code,
        String detail,
        ReplyError error) {}
