package dev.shardwire.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Prints a list as a table or as a JSON array. It holds one page at a time, so a list may have any length. */
final class Listing<T> {
    static final int PAGE = 1_000;

    private static final Pattern MARKS = Pattern.compile("[\\p{Mn}\\p{Me}\\p{Cf}]");

    /** East Asian scripts and emoji, which take two cells. */
    private static final Pattern WIDE = Pattern.compile("[\\x{1100}-\\x{115F}\\x{2E80}-\\x{A4CF}\\x{AC00}-\\x{D7A3}"
            + "\\x{F900}-\\x{FAFF}\\x{FF01}-\\x{FF60}\\x{1F300}-\\x{1FAFF}\\x{20000}-\\x{3FFFD}]");

    /** A longer cell is printed whole, but does not widen the other rows. */
    private static final int WIDEST_COLUMN = 60;

    private final Invocation invocation;
    private final List<String> columns;
    private final Function<T, List<String>> row;
    private final int[] widths;
    private boolean isEmpty = true;

    /** An item's JSON, which waits to learn whether a comma follows. */
    private @Nullable String heldBack;

    /** @param next what to ask for the following page with, or null at the end. The items may be none before that */
    record Page<T>(List<T> items, @Nullable String next) {}

    Listing(Invocation invocation, List<String> columns, Function<T, List<String>> row) {
        this.invocation = invocation;
        this.columns = columns;
        this.row = row;
        widths = new int[columns.size()];
    }

    /** @param ifEmpty is said in place of a table without rows */
    void print(List<T> items, String ifEmpty) {
        add(items);
        end(ifEmpty);
    }

    /** @param pageAfter gives the first page for the empty string */
    void printPages(Function<String, Page<T>> pageAfter, String ifEmpty) {
        String after = "";
        while (after != null) {
            Page<T> page = pageAfter.apply(after);
            add(page.items());
            after = page.next();
        }
        end(ifEmpty);
    }

    private void add(List<T> items) {
        if (!items.isEmpty()) {
            invocation.terminal.print(invocation.json ? jsonLines(items) : tableLines(items));
            isEmpty = false;
        }
    }

    private void end(String ifEmpty) {
        if (invocation.json) {
            invocation.terminal.print(heldBack == null ? List.of("[]") : List.of(heldBack, "]"));
        } else if (isEmpty) {
            invocation.terminal.note(ifEmpty);
        }
    }

    private List<String> jsonLines(List<T> items) {
        List<String> lines = new ArrayList<>();
        for (T item : items) {
            lines.add(heldBack == null ? "[" : heldBack + ",");
            heldBack = "  " + Printable.json(item);
        }
        return lines;
    }

    private List<String> tableLines(List<T> items) {
        List<List<String>> rows = new ArrayList<>();
        if (isEmpty) {
            rows.add(columns);
        }
        for (T item : items) {
            rows.add(row.apply(item).stream()
                    .map(cell -> cell.isEmpty() ? "-" : Printable.text(cell))
                    .toList());
        }
        for (List<String> cells : rows) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], Math.min(widthOf(cells.get(i)), WIDEST_COLUMN));
            }
        }
        return rows.stream().map(this::lineOf).toList();
    }

    private String lineOf(List<String> cells) {
        StringBuilder line = new StringBuilder(cells.get(0));
        for (int i = 1; i < widths.length; i++) {
            line.append(" ".repeat(2 + Math.max(0, widths[i - 1] - widthOf(cells.get(i - 1)))));
            line.append(cells.get(i));
        }
        return line.toString();
    }

    private static int widthOf(String cell) {
        String cells = WIDE.matcher(MARKS.matcher(cell).replaceAll("")).replaceAll("##");
        return cells.codePointCount(0, cells.length());
    }
}
