package dev.shardwire.server.web.problem;

import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.media.Schema;
import org.springframework.http.HttpStatus;

@Schema(description = "An RFC 9457 problem")
public record Problem(
        @Schema(example = "Bad Request") String title,
        @Schema(example = "400") int status,

        @Schema(description = "Stable, for programs", example = "bad-request")
        String code,

        @Schema(description = "The field at fault and the fix", example = "'addresses' is required.")
        String detail) {

    public static Problem of(Refusal refusal) {
        return new Problem(
                HttpStatus.valueOf(refusal.status()).getReasonPhrase(),
                refusal.status(),
                refusal.code(),
                refusal.detail());
    }
}
