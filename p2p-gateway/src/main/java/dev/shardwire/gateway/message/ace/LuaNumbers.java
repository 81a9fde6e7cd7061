package dev.shardwire.gateway.message.ace;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;
import tools.jackson.core.io.NumberOutput;

/** Lua 5.1's numbers: doubles, printed by C's {@code %.14g} and read by {@code strtod}. */
final class LuaNumbers {
    private static final int DIGITS = 14;
    private static final int MAX_TEXT_LENGTH = 1000;
    private static final double LARGEST_EXACT_INTEGER = 0x1p53;
    private static final MathContext PRINTED = new MathContext(DIGITS, RoundingMode.HALF_EVEN);
    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)(e[+-]?+\\d++)?+");
    private static final Pattern HEX = Pattern.compile("[+-]?+0x[0-9a-f]++");

    private LuaNumbers() {}

    /**
     * Whether this text is spelt the same in JSON and by {@code %.14g}. Most numbers are, and are copied without
     * being parsed or formatted.
     */
    static boolean isPlain(byte[] text, int from, int to) {
        int first = from < to && text[from] == '-' ? from + 1 : from;
        int point = -1;
        for (int i = first; i < to; i++) {
            if (text[i] == '.' && point < 0) {
                point = i;
            } else if (text[i] < '0' || text[i] > '9') {
                return false;
            }
        }
        if (point < 0) {
            return to > first && to - first <= DIGITS && (text[first] != '0' || to - from == 1);
        }
        if (point == first || point == to - 1 || text[to - 1] == '0' || to - first > DIGITS + 1) {
            return false;
        }
        if (text[first] != '0') {
            return true;
        }
        int significant = point + 1;
        while (text[significant] == '0') {
            significant++;
        }
        return point == first + 1 && significant - point <= 4; // smaller ones take an exponent
    }

    /** Writes the nearest Lua number, and returns whether a JSON peer that is handed it has the same number. */
    static boolean write(String json, Bytes out) {
        double nearest = Double.parseDouble(json);
        write(nearest, out);
        return survives(json, nearest);
    }

    static void write(double number, Bytes out) {
        if (!Double.isFinite(number)) {
            out.add("^N" + nameOf(number));
        } else if (number == 0) {
            out.add(1 / number < 0 ? "^N-0" : "^N0");
        } else {
            boolean subnormal = Math.abs(number) < Double.MIN_NORMAL;
            // A normal double survives 14 digits exactly when its shortest form has no more.
            BigDecimal digits = (subnormal ? new BigDecimal(number).round(PRINTED) : new BigDecimal(shortest(number)))
                    .stripTrailingZeros();
            if (digits.precision() <= DIGITS && (!subnormal || Double.parseDouble(digits.toString()) == number)) {
                out.add("^N" + printed(digits));
            } else {
                int exponent = (subnormal ? Math.getExponent(number * 0x1p54) - 54 : Math.getExponent(number)) - 52;
                out.add("^F" + (long) Math.scalb(number, -exponent) + "^f" + exponent);
            }
        }
    }

    static double parse(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        if (text.length() <= MAX_TEXT_LENGTH && DECIMAL.matcher(lower).matches()) {
            return Double.parseDouble(lower);
        }
        if (text.length() <= MAX_TEXT_LENGTH && HEX.matcher(lower).matches()) {
            return Double.parseDouble(lower + "p0");
        }
        return switch (lower) {
            case "inf", "+inf", "infinity", "1.#inf" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity", "-1.#inf" -> Double.NEGATIVE_INFINITY;
            case "nan", "-nan" -> Double.NaN;
            default -> throw AceSerializer.malformed("a number is not numeric");
        };
    }

    static double scale(double mantissa, double exponent) {
        // 2^exponent alone can underflow where the product does not.
        return exponent == Math.rint(exponent)
                ? Math.scalb(mantissa, (int) exponent)
                : mantissa * Math.pow(2, exponent);
    }

    static String toJson(double number) {
        if (!Double.isFinite(number)) {
            return "{\"$number\":\"" + nameOf(number) + "\"}";
        }
        boolean whole = number == Math.rint(number) && Math.abs(number) <= LARGEST_EXACT_INTEGER;
        return whole && Double.compare(number, -0.0) != 0 ? Long.toString((long) number) : shortest(number);
    }

    private static boolean survives(String json, double nearest) {
        boolean longInteger = Math.abs(nearest) > LARGEST_EXACT_INTEGER
                && json.chars().allMatch(c -> c == '-' || Character.isDigit(c));
        if (longInteger || !Double.isFinite(nearest) || json.length() > MAX_TEXT_LENGTH) {
            return false;
        }
        String returned = toJson(nearest);
        try {
            return returned.equals(json) || new BigDecimal(returned).compareTo(new BigDecimal(json)) == 0;
        } catch (NumberFormatException exponentBeyondAnInt) {
            return false;
        }
    }

    private static String nameOf(double notFinite) {
        return Double.isNaN(notFinite) ? "nan" : notFinite > 0 ? "inf" : "-inf";
    }

    private static String shortest(double number) {
        // Double.toString gives needless digits before Java 19.
        return NumberOutput.toString(number, true);
    }

    private static String printed(BigDecimal digits) {
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent >= -4 && exponent < DIGITS) {
            return digits.toPlainString();
        }
        String sign = exponent < 0 ? "e-" : "e+";
        String padding = Math.abs(exponent) < 10 ? "0" : "";
        return digits.scaleByPowerOfTen(-exponent).toPlainString() + sign + padding + Math.abs(exponent);
    }
}
