package dev.shardwire.gateway.group;

import static dev.shardwire.gateway.group.Copies.Verdict.COPY;
import static dev.shardwire.gateway.group.Copies.Verdict.FIRST;
import static dev.shardwire.gateway.group.Copies.Verdict.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CopiesTest {
    private final Copies copies = new Copies();

    @Test
    void aGroupThatCatchesUpFarBehindAnotherRepeatsNothing() {
        List<String> ids = IntStream.range(0, 1_000)
                .mapToObj(n -> "01a-0f." + n / 12 + "." + (1 + n % 12))
                .toList();
        assertThat(ids.stream().map(copies::see).toList()).containsOnly(FIRST);

        List<Copies.Verdict> again = ids.stream().map(copies::see).toList();

        int forgotten = ids.size() - Copies.REMEMBERED_IDS;
        assertThat(again.subList(0, forgotten)).containsOnly(UNKNOWN);
        assertThat(again.subList(forgotten, ids.size())).containsOnly(COPY);
        assertThat(copies.see("01b-00.1.1")).as("the first of a new epoch").isEqualTo(FIRST);
    }

    @Test
    void aBusyPartitionDoesNotMakeAnotherOnesMessagesLookOld() {
        assertThat(copies.see("01a-0f.7.1")).isEqualTo(FIRST);
        IntStream.range(0, 1_000).forEach(entry -> copies.see("01b-00." + entry + ".1"));

        assertThat(copies.see("01a-0f.7.1")).isEqualTo(UNKNOWN);
        assertThat(copies.see("01a-0f.8.1")).isEqualTo(FIRST);
        assertThat(copies.see("019-33.1.1")).isEqualTo(FIRST);
    }
}
