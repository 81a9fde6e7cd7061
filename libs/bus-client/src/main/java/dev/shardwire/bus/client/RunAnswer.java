package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.ReconnectingSocket.Answer;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Hands the answers to a run to its publishes. Each answer is for {@code count} of them from {@code first}, or else for all. */
final class RunAnswer implements Answer {
    /** Null once it has been answered. */
    private final @Nullable Answer[] publishes;

    private int unanswered;

    RunAnswer(List<Answer> publishes) {
        this.publishes = publishes.toArray(Answer[]::new);
        unanswered = publishes.size();
    }

    @Override
    public boolean endsWith(Frame answer) {
        return answer.integer("count", unanswered) >= unanswered;
    }

    @Override
    public void ok(Frame ok) {
        Series ids = ok.has("id") ? Series.from(Message.text(ok, "id")) : null;
        answer(ok, (publish, offset) -> {
            if (ids != null && publish instanceof PublishSender.Numbered numbered) {
                numbered.published(ids.at(offset), ok);
            } else {
                publish.ok(ok);
            }
        });
    }

    @Override
    public void error(Frame error) {
        answer(error, (publish, offset) -> publish.error(error));
    }

    @Override
    public void refused(Refusal why) {
        answer(0, publishes.length, (publish, offset) -> publish.refused(why));
    }

    private void answer(Frame part, ObjIntConsumer<Answer> tell) {
        answer((int) part.integer("first", 0), (int) part.integer("count", publishes.length), tell);
    }

    private void answer(int first, int count, ObjIntConsumer<Answer> tell) {
        for (int offset = 0; offset < count; offset++) {
            Answer publish = publishes[first + offset];
            if (publish != null) {
                publishes[first + offset] = null;
                unanswered--;
                tell.accept(publish, offset);
            }
        }
    }
}
