package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frames;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            3 | 'ref':1,'data':1 | 'ref':2,'data':{} | 'ref':'c','data':'x'
            2 | 'topic':'a','data':1 | 'topic':'a','data':2 | 'topic':'b','data':3
            2 | 'retain':1,'data':1 | 'retain':1,'data':2 | 'retain':2,'data':3
            2 | 'headers':{'a':'1'},'data':1 | 'headers':{'a':'1'},'data':2 | 'headers':{'a':'2'},'data':3
            2 | 'seq':7,'data':1 | 'seq':8,'data':2 | 'seq':10,'data':3
            2 | 'seq':7,'data':1 | 'seq':8,'data':2 | 'seq':'x','data':3
            1 | 'seq':0,'data':1 | 'seq':1,'data':2 | 'seq':2,'data':3
            2 | 'data':1 | 'data':2 | 'data':3,'data':4
            2 | 'data':1 | 'data':2 | 'data':3,'size':4
            1 | 'key':'k','data':1 | 'key':'k','data':2 | 'key':'k','data':3
            1 | 'topic':'a' | 'topic':'a' | 'topic':'a'
            """)
    void aRunEndsWhereAnythingButRefAndDataDiffersOrSeqSkips(int length, String first, String second, String third) {
        String array = Stream.of(first, second, third)
                .map(fields -> ("{'type':'publish'," + fields + "}").replace('\'', '"'))
                .toList()
                .toString();

        assertThat(PublishReader.runLength(
                        Frames.fromSocket(array.getBytes(UTF_8), Limits.DEFAULT).list()))
                .isEqualTo(length);
    }
}
