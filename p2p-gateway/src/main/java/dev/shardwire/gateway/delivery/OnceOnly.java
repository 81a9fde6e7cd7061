package dev.shardwire.gateway.delivery;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps repeats from a socket. Keys and numbers are claimed before the write, so a gateway that dies between the two
 * leaves the outcome unknown, never doubled. Each stream has one batch under way at a time. A message that needs no
 * claim passes straight through, unless one of its stream is ahead of it.
 */
public final class OnceOnly implements Destination {
    private static final int BATCH_MESSAGES = 256;

    private record Waiting(PeerMessage message, Consumer<Outcome> outcome) {
        boolean needsClaim() {
            return message.envelope().mayBeRepeated();
        }
    }

    private final Claims claims;
    private final Destination socket;
    private final Map<MessageStream, ClaimLane> lanes = new HashMap<>(0);

    public OnceOnly(Claims claims, Destination socket) {
        this.claims = claims;
        this.socket = socket;
    }

    @Override
    public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
        Envelope envelope = message.envelope();
        if (envelope.mayBeRepeated() || lanes.containsKey(envelope.stream())) {
            lanes.computeIfAbsent(envelope.stream(), ClaimLane::new).defer(new Waiting(message, outcome));
        } else {
            socket.deliver(message, outcome);
        }
    }

    private final class ClaimLane extends Lane<Waiting> {
        ClaimLane(MessageStream stream) {
            super(new ArrayDeque<>(1), () -> lanes.remove(stream));
        }

        @Override
        protected void resume() {
            List<Waiting> members = new ArrayList<>();
            while (members.size() < BATCH_MESSAGES
                    && !waiting.isEmpty()
                    && waiting.element().needsClaim()) {
                members.add(waiting.remove());
            }
            if (members.isEmpty()) {
                Waiting next = waiting.remove();
                socket.deliverOrFail(next.message, next.outcome);
            } else {
                Batch batch = new Batch(members, this::end);
                begin(batch);
                batch.start();
            }
        }
    }

    private final class Batch {
        private final Runnable onEnd;
        private final List<Waiting> members;
        private final List<Outcome> outcomes;

        /** The numbered message that the socket refused last, by which those that name it in turn are refused. */
        private @Nullable Sequence refused;

        private Outcome outcomeBehindRefused = Outcome.outOfSequence();
        private int unwritten;

        Batch(List<Waiting> members, Runnable onEnd) {
            this.onEnd = onEnd;
            this.members = members;
            outcomes = new ArrayList<>(Collections.nCopies(members.size(), outcomeBehindRefused));
            unwritten = members.size();
        }

        void start() {
            claims.claim(members.stream().map(Waiting::message).toList()).whenComplete((claim, failure) -> {
                if (failure != null) {
                    members.forEach(member -> member.outcome.accept(Outcome.failed(failure)));
                    onEnd.run();
                    return;
                }
                for (int i = 0; i < members.size(); i++) {
                    write(claim, i);
                }
            });
        }

        private void write(Claims.Claim claim, int index) {
            PeerMessage message = members.get(index).message;
            Outcome verdict = claim.verdict(index);
            if (verdict != null) {
                finish(claim, index, verdict);
            } else if (followsRefused(message.envelope().sequence())) {
                finish(claim, index, outcomeBehindRefused);
            } else {
                socket.deliverOrFail(message, outcome -> {
                    Sequence sequence = message.envelope().sequence();
                    if (sequence != null && !(outcome instanceof Outcome.Delivered)) {
                        refused = sequence;
                        outcomeBehindRefused = outcome instanceof Outcome.NotHere ? outcome : Outcome.outOfSequence();
                    }
                    finish(claim, index, outcome);
                });
            }
        }

        private boolean followsRefused(@Nullable Sequence sequence) {
            return sequence != null
                    && refused != null
                    && sequence.session().equals(refused.session())
                    && sequence.after() >= refused.seq();
        }

        private void finish(Claims.Claim claim, int index, Outcome outcome) {
            outcomes.set(index, outcome);
            if (--unwritten > 0) {
                return;
            }
            // The senders hear only afterwards, so that a repeat through another gateway finds its claim settled.
            claim.settle(outcomes).thenRun(() -> {
                for (int i = 0; i < members.size(); i++) {
                    members.get(i).outcome.accept(outcomes.get(i));
                }
            });
            onEnd.run();
        }
    }
}
