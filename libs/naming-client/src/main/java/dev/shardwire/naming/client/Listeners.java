package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.wire.callback.ListenerQueue;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Tells every listener. The view never waits for them: while they are far behind, the news for each is merged into a
 * {@link Summary}. Any thread may add and remove; the client's loop tells.
 */
final class Listeners {
    private static final int ENTRY_BYTES = 300;
    private static final int STRING_BYTES = 50;

    private final ListenerQueue queue;
    private final List<Member> members = new CopyOnWriteArrayList<>();
    private boolean merging;

    Listeners(ListenerQueue queue) {
        this.queue = queue;
    }

    void add(NamingListener listener) {
        members.add(new Member(listener));
    }

    void remove(NamingListener listener) {
        members.stream()
                .filter(member -> member.listener.equals(listener))
                .findFirst()
                .ifPresent(member -> {
                    members.remove(member);
                    member.recipient.close();
                });
    }

    void tell(Consumer<NamingListener> news) {
        tell(0, news);
    }

    void tellChanges(List<Change> changes) {
        if (!changes.isEmpty() && !members.isEmpty()) {
            List<Change> shared = List.copyOf(changes);
            tell(bytesOf(shared), listener -> listener.onChanges(shared));
        }
    }

    private void tell(long bytes, Consumer<NamingListener> news) {
        if (!merging && queue.isBehind()) {
            merging = true;
            queue.whenCaughtUp(this::tellSummaries);
        }
        for (Member member : members) {
            if (merging) {
                news.accept(member.summary);
            } else {
                member.tell(bytes, news);
            }
        }
    }

    private void tellSummaries() {
        merging = false;
        members.forEach(Member::tellSummary);
    }

    private static long bytesOf(List<Change> changes) {
        long bytes = 0;
        for (Change change : changes) {
            Entry entry = change.entry();
            bytes += ENTRY_BYTES;
            for (String address : entry.addresses()) {
                bytes += STRING_BYTES + address.length();
            }
            for (var item : entry.metadata().entrySet()) {
                bytes += 2 * STRING_BYTES
                        + item.getKey().length()
                        + item.getValue().length();
            }
        }
        return bytes;
    }

    private final class Member {
        final NamingListener listener;
        final ListenerQueue.Recipient recipient = queue.newRecipient();
        Summary summary = new Summary();

        Member(NamingListener listener) {
            this.listener = listener;
        }

        void tell(long bytes, Consumer<NamingListener> news) {
            recipient.call(bytes, () -> news.accept(listener));
        }

        void tellSummary() {
            Summary merged = summary;
            summary = new Summary();
            List<Change> changes = merged.changes();
            if (!changes.isEmpty()) {
                tell(bytesOf(changes), told -> told.onChanges(changes));
            }
            merged.otherNews().forEach(news -> tell(0, news));
        }
    }
}
