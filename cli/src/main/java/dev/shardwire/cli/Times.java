package dev.shardwire.cli;

import dev.shardwire.wire.Refusal;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads lengths of time such as {@code 250ms}, {@code 1.5s} and {@code 1h30m}. */
final class Times {
    private static final Pattern PART = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d|w) ?");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L, "w", 604_800_000L);
    private static final BigDecimal LONGEST_MILLIS =
            BigDecimal.valueOf(Duration.ofDays(36_500).toMillis());

    private Times() {}

    static Duration parse(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        Matcher part = PART.matcher(text);
        BigDecimal millis = BigDecimal.ZERO;
        int end = 0;
        while (part.region(end, text.length()).lookingAt()) {
            BigDecimal unit = BigDecimal.valueOf(MILLIS.getOrDefault(part.group(2), 0L));
            millis = millis.add(new BigDecimal(part.group(1)).multiply(unit));
            end = part.end();
        }
        if (end == 0 || end < text.length()) {
            throw new TypeConversionException(
                    Refusal.quote(typed) + " must be a time such as 250ms, 90s, 15m, 12h or 30d");
        }
        if (millis.signum() == 0 || millis.compareTo(LONGEST_MILLIS) > 0) {
            throw new TypeConversionException(Refusal.quote(typed) + " must be above 0, and at most 36500d");
        }
        return Duration.ofNanos(millis.movePointRight(6).longValue());
    }
}
